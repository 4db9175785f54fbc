#include "formats/yaml/yaml_reader.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>
#include <string>

#include "formats/yaml/digest.h"

namespace shm_injector::yaml {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using namespace std::string_literals;

/// The documents as JSON with a space between them, or the error.
std::string read(std::string_view text) {
  const auto file = read_file(text);
  if (!file) return file.error().text();
  std::string json;
  for (const Node& document : file->documents)
    json += (json.empty() ? "" : " ") + to_json(document);
  return json;
}

TEST_CASE("scalars have the types that Kubernetes gives them") {
  const auto [written, json] = GENERATE(table<std::string, std::string>({
      {"yes", "true"},
      {"Off", "false"},
      {"n", "false"},
      {"yEs", R"("yEs")"},
      {"'true'", R"("true")"},
      {"\"1\"", R"("1")"},
      {"!!str 1", R"("1")"},
      {"!!int '1'", "1"},
      {"", "null"},
      {"~", "null"},
      {"'null'", R"("null")"},
      {"0644", "420"},
      {"0o17", "15"},
      {"0x1F", "31"},
      {"-0b11", "-3"},
      {"1_000", "1000"},
      {"+7", "7"},
      {"08", "8"},
      {"1e3", "1000"},
      {".5", "0.5"},
      {"1.", "1"},
      {"1e30", "1e+30"},
      {"2.147483648e+09", "2147483648"},
      {"18446744073709551615", "18446744073709551615"},
      {"1e999", R"("1e999")"},
      {"1:30", R"("1:30")"},
      {"2024-01-01", R"("2024-01-01")"},
      {"8Gi", R"("8Gi")"},
      {"-inf", R"("-inf")"},
      {"${{X}}", R"("${{X}}")"},
      {R"("\_\t")", "\"\u00a0\\u0009\""},
      {"|\n  x", R"("x\u000a")"},
  }));
  CHECK(read("a: " + written) == "{\"a\":" + json + "}");
}

TEST_CASE("keys become strings") { CHECK(read("on: a\n0x10: b") == R"({"true":"a","16":"b"})"); }

TEST_CASE("aliases and merge keys are expanded") {
  CHECK(read("a: &x [1]\nb: *x") == R"({"a":[1],"b":[1]})");
  CHECK(read("- &x {a: 1, b: 1}\n- {<<: *x, b: 2}") == R"([{"a":1,"b":1},{"a":1,"b":2}])");
  CHECK(read("{b: 2, <<: {b: 1}}") == R"({"b":1})");
  CHECK(read("<<: [{a: 1}, {a: 2}]") == R"({"a":1})");
  CHECK(read("'<<': 1") == R"({"<<":1})");
}

TEST_CASE("a digest tells values apart, however they are written and read") {
  const auto digest = [](const std::string& text) {
    const std::size_t whole = digest_of(read_file(text).value().documents.at(0));
    CHECK(digest_of(read_file(text, Retention::kDigests).value().documents.at(0)) == whole);
    return whole;
  };
  const std::size_t plain = digest("[[{a: [1]}, {b: {}}], {a: [1], b: {}}]");
  CHECK(digest("[&l [{a: [1]}, {b: {}}], {<<: *l}]") == plain);
  CHECK(digest("[[&a {a: [1]}, &b {b: {}}], {<<: [*a, *b]}]") == plain);
  CHECK(digest("[[&a {a: [1]}, {b: {}}], {b: {}, <<: *a}]") == plain);

  std::set<std::size_t> seen;
  for (const char* text :
       {"[]", "{}", "[[]]", "[1]", "['1']", "[1, 2]", "[2, 1]", "[[1], 2]", "[[1, 2]]",
        "{a: 1, b: 2}", "{a: 2, b: 1}", "{a: {b: 1}}", "{b: {a: 1}}"}) {
    CHECK(seen.insert(digest(text)).second);
  }
}

TEST_CASE("every document is read, empty ones too") {
  CHECK(read("").empty());
  CHECK(read("# top\n---\na: 1\n---\n---\nb: 2\n...\n") == R"({"a":1} null {"b":2})");
}

TEST_CASE("a comment may touch the separator, as it may for kubectl") {
  CHECK(read("a: 1\n---# next: [\nb: 2\r\n---#\r\n{c: 3}") == R"({"a":1} {"b":2} {"c":3})");
  CHECK(read("---# first\na: |\n  ---# text\n---# empty") == R"({"a":"---# text\u000a"} null)");
}

TEST_CASE("a document in braces keeps its positions") {
  const std::string before = GENERATE("", "# top\n\n", "---\n", "a: 1\n--- # why\r\n# more\n  ");
  const auto file = read_file(before + "{k: v,\n z: [1]}\n");
  REQUIRE(file);
  CHECK(file->documents.back().span.begin == before.size());
  CHECK(file->documents.back()["z"].span.begin == file->text.find("[1]"));
}

TEST_CASE("every key of a large map is found, in its copies too") {
  std::string fields;
  for (int i = 500; i > 0; --i) fields += "k" + std::to_string(i) + ": " + std::to_string(i) + ", ";
  const auto file = read_file("[&big {" + fields + "}, *big, {other: 0, <<: *big}]");
  for (const Node& map : file.value().documents.at(0).items) {
    for (const Field& field : map.fields) CHECK(map.find(field.key) == &field);
    CHECK(map["k77"].text == "77");
    for (const char* absent : {"", "k", "k0", "k501", "z"}) CHECK(map.find(absent) == nullptr);
  }
}

TEST_CASE("JSON may be a stream, with tabs and surrogate pairs") {
  CHECK(read("{\n\t\"a\": \"\\ud83d\\ude00\"\n}\n{\"b\":[1.0,null,true]}") ==
        "{\"a\":\"\U0001F600\"} {\"b\":[1,null,true]}");
}

TEST_CASE("each encoding gives the same values, and is written back unchanged") {
  const auto encoding = GENERATE(Encoding::kUtf8, Encoding::kUtf8WithMark, Encoding::kUtf16Little,
                                 Encoding::kUtf16Big);
  const std::string bytes = encode_text("a: \u00e9\u20ac\U0001F600\r\n", encoding);
  CHECK(read(bytes) == "{\"a\":\"\u00e9\u20ac\U0001F600\"}");
  CHECK(read_file(bytes)->encoding == encoding);
  CHECK(read_file(encode_text("", encoding))->text.empty());
  CHECK(encode_text("a\U0001F600", Encoding::kUtf16Little) == "\xFF\xFE\x61\0\x3D\xD8\0\xDE"s);
}

TEST_CASE("a value's span is its text") {
  const std::string written = GENERATE(
      "plain", "two\n  lines", "'it''s'", R"("a \" b")", "[a, {b: c}, ]", "{a: , b}", "null",
      "[a: b]", "[ # none\n  ]", "|\n  text\n  # more", "|+\n  kept\n", ">-\n  a\n  b");
  const std::string properties = GENERATE("", "&anchor ");
  const auto file = read_file("\u00e9: " + properties + written + "\n# comment\nz: 1");
  REQUIRE(file);
  const Span span = file->documents.at(0)["\u00e9"].span;
  CHECK(file->text.substr(span.begin, span.end - span.begin) == written);
}

TEST_CASE("bad input gives its line and its cause") {
  const auto [text, start] = GENERATE(table<std::string, std::string>({
      {"a:\n\tb: 1", "line 2: a tab is used for indentation"},
      {"a:\n  b: 1\n\tc: 2", "line 3: a tab is used for indentation"},
      {"a:\n\t- b", "line 2: a tab is used for indentation"},
      {"a:\n\tb", "line 2: a tab is used for indentation"},
      {"a: 1\nb: 2\na: 3", R"(line 3: duplicate key "a", first given on line 1)"},
      {"{\"a\": 1,\n\"a\": 2}", R"(line 2: duplicate key "a")"},
      {"a: 1\nb: {{ .Values.b }}", "line 2: this is an unrendered template"},
      {"{{- if .Values.on }}\na: 1\n{{- end }}", "line 1: this is an unrendered template"},
      {"a:\n  {{- toYaml .Values.a | nindent 2 }}\nb: 1", "line 2: this is an unrendered template"},
      {"a: 1\n{{ end }}\n", "line 2: this is an unrendered template"},
      {"a: 1\nb: {{ include \"b\" . | quote }}-x", "line 2: this is an unrendered template"},
      {"```yaml\na: 1\n```", "line 1: this is a Markdown code fence"},
      {"// why\n{\n\"a\": 1}", "line 1: YAML comments start with #"},
      {"a:\u00a01\nb: 2", "line 1: a no-break space"},
      {"a:\n\u00a0\u00a0b: 2", "line 2: a no-break space"},
      {"a: 1\na: |\n  \tb: {{ c }}\n", "line 2: duplicate key"},
      {"a: |\n  \tb: {{ c }}\nd: ]", "line 3: not valid YAML"},
      {"a: &x [*x]", "line 1: an alias refers to a value that holds it"},
      {"a: &x 1\n---\nb: *x", "line 3: not valid YAML"},
      {"a: 1\nb: \"open\n", "line 2: a quote is never closed"},
      {"a: [1,\n", "line 1: not valid YAML"},
      {"  a: 1\nb: 2", "line 2: this text belongs to no value"},
      {",", "line 1: this text belongs to no value"},
      {"[a]: 1", "line 1: a key is a list or a map"},
      {"<<: 1", "line 1: << needs a map"},
      {"a: .inf", "line 1: Kubernetes cannot read the number"},
      {"a: 1\nb: caf\xE9", "line 2: the text is not UTF-8"},
      {"a: 1\rb: 2", "line 1: a line ends in CR alone"},
      {"a: \x1b[0m", "line 1: control character 0x1b"},
      {"a\0:\0"s, "line 1: a zero byte"},
      {"\xFF\xFE\x61", "line 1: the UTF-16 text is damaged"},
      {"\xFE\xFF\0\n\xD8\x3D\0z"s, "line 2: the UTF-16 text is damaged"},
      {"\xFF\xFE\0\0z\0\0\0"s, "line 1: the text is not UTF-8"},
      {"a: 1\n---\n\xEF\xBB\xBFz: 1", "line 3: a byte order mark within the text"},
      {std::string(1000, '['), "line 1: values are nested more than 120 deep"},
  }));
  CHECK_THAT(read(text), StartsWith(start));
}

TEST_CASE("aliases cannot multiply the size or the depth without bound") {
  const auto chain = [](int links, int copies) {
    std::string text = "- &a0 x\n";
    for (int i = 1; i <= links; ++i) {
      text += "- &a" + std::to_string(i) + " [";
      for (int copy = 0; copy < copies; ++copy) text += "*a" + std::to_string(i - 1) + ", ";
      text += "]\n";
    }
    return text;
  };
  CHECK(read_file(chain(3, 9)));
  CHECK_THAT(read(chain(12, 9)), ContainsSubstring("alias bomb"));
  CHECK_THAT(read(chain(200, 1)), ContainsSubstring("nested more than"));
}

}  // namespace
}  // namespace shm_injector::yaml
