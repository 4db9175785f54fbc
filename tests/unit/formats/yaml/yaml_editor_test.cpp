#include "formats/yaml/yaml_editor.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

namespace shm_injector::yaml {
namespace {

using Catch::Matchers::StartsWith;
using nlohmann::json;

constexpr const char* kItem = R"({"at": "/b", "name": "b"})";
constexpr const char* kList = R"([{"at": "/b", "name": "b"}])";

/// The text after adding each JSON value at its path in the first document, or the error.
std::string edited(std::string_view text,
                   const std::vector<std::pair<const char*, const char*>>& additions) {
  json patch = json::array();
  for (const auto& [path, value] : additions) {
    patch.push_back({{"op", "add"}, {"path", path}, {"value", json::parse(value)}});
  }
  const auto result = apply_patches(read_file(text).value(), {{0, patch.dump()}});
  return result ? *result : result.error().text();
}

TEST_CASE("a new list is indented as its neighbours are") {
  const auto [before, added] = GENERATE(table<std::string, std::string>({
      {"a:\n- k: 1\n", "v:\n- name: b\n  at: /b\n"},
      {"a:\n  - k: 1\n", "v:\n  - name: b\n    at: /b\n"},
      {"a:\n    -   k: 1\n", "v:\n    -   name: b\n        at: /b\n"},
      {"a:\r\n- k: 1\r\n", "v:\r\n- name: b\r\n  at: /b\r\n"},
      {"a:\n- k: 1", "\nv:\n- name: b\n  at: /b"},
  }));
  CHECK(edited(before, {{"/v", kList}}) == before + added);
}

TEST_CASE("a key goes after the whole of the last value, and before what follows") {
  const std::string last =
      GENERATE("x # why", "", "~", "&anchor", "!!str", "two\n    lines", "'a\n\n    # b'",
               "[a,\n    b] # ]", "|\n    a\n\n    # b", "|+\n    a\n\n", ">-\n    a",
               "\n  - a\n  -", "\n    k: 1\n    # j: 2");
  const std::string rest = GENERATE("\n# next\nz: 1\n", "\n---\nz: 1\n", "\n");
  CHECK(edited("m:\n  k: " + last + rest, {{"/m/new", "1"}}) ==
        "m:\n  k: " + last + "\n  new: 1" + rest);
}

TEST_CASE("nothing goes after a block scalar that ends the file with no line break") {
  const std::string last = GENERATE("|\n    a", ">\n    a\n    b", "|+\n    a");
  const std::string text = "l:\n- k: " + last;
  CHECK(edited(text, {{"/l/0/a", "1"}, {"/b", "2"}}) == "b: 2\nl:\n- a: 1\n  k: " + last);
  CHECK(edited(text, {{"/l/-", "1"}}).ends_with("end the file with a line break"));
  CHECK(edited("k: |-\n  a", {{"/b", "2"}}) == "k: |-\n  a\nb: 2");
}

TEST_CASE("a map takes two keys at once, in every style") {
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {"k: 1\n", "k: 1\na: 2\nb: 3\n"},
      {"k: 1\nb:\n", "k: 1\nb: 3\na: 2\n"},
      {"k: |\n  x", "a: 2\nb: 3\nk: |\n  x"},
      {"{k: 1}", "{k: 1, a: 2, b: 3}"},
      {"{k: 1, b: }", "{k: 1, b: 3 , a: 2 }"},
      {"{\n  k: 1,\n}", "{\n  k: 1,\n  a: 2,\n  b: 3,\n}"},
      {"{\n  k: 1 # why\n}", "{\n  k: 1, # why\n  a: 2,\n  b: 3\n}"},
  }));
  CHECK(edited(before, {{"/a", "2"}, {"/b", "3"}}) == after);
}

TEST_CASE("a value that is replaced loses its tag") {
  const std::string old =
      GENERATE("!!null", "!!null ~", "!!null ''", "!!seq []", "!<tag:yaml.org,2002:null>");
  CHECK(edited("v: " + old + " # none\nz: 1\n", {{"/v", kList}}) ==
        "v: # none\n  - name: b\n    at: /b\nz: 1\n");
  CHECK(edited("v: &a !!int 5\n", {{"/v", R"("1Gi")"}}) == "v: &a 1Gi\n");
  CHECK(edited("{v: !!null ~}", {{"/v", "[1]"}}) == "{v: [1]}");
  CHECK(edited("v:\n!!str z: 1\n", {{"/v", "2"}}) == "v: 2\n!!str z: 1\n");
}

TEST_CASE("an edit may take a file's aliases past the limit on what is read") {
  std::string many = "[0";
  for (int i = 0; i < 2000; ++i) many += ",0";
  json patch = json::array();
  std::string text = "- &a {k: 1}\n";
  for (int i = 0; i < 300; ++i) {
    if (i > 0) text += "- *a\n";
    patch.push_back({{"op", "add"},
                     {"path", "/" + std::to_string(i) + "/v"},
                     {"value", json::parse(many + ']')}});
  }
  const auto result = apply_patches(read_file(text).value(), {{0, patch.dump()}});
  CHECK_THAT(result.value(), StartsWith("- &a {k: 1, v: [0, 0,"));
}

TEST_CASE("collections that end on the same line are served from the inside out") {
  CHECK(edited("l:\n- m:\n  - 1\n", {{"/k", "4"}, {"/l/0/m/-", "2"}, {"/l/0/k", "3"}}) ==
        "l:\n- m:\n  - 1\n  - 2\n  k: 3\nk: 4\n");
}

TEST_CASE("an empty value becomes a block, and its comment stays") {
  const std::string empty = GENERATE("", " null", " ~", " []", " [ ]");
  CHECK(edited("v:" + empty + " # none\nz: 1\n", {{"/v", kList}}) ==
        "v: # none\n  - name: b\n    at: /b\nz: 1\n");
  CHECK(edited("v: [ # none\n  ]", {{"/v", "[1]"}}) == "v: [1 # none\n  ]");
}

TEST_CASE("a replaced scalar keeps its quotes, and a new one gets those it needs") {
  const auto [before, value, after] = GENERATE(table<std::string, const char*, std::string>({
      {"1Gi", R"("2Gi")", "2Gi"},
      {"'1Gi'", R"("2Gi")", "'2Gi'"},
      {R"("1Gi")", R"("2Gi")", R"("2Gi")"},
      {"a", R"("on")", R"("on")"},
      {"a", R"("10")", R"("10")"},
      {"a", R"("b: c")", R"("b: c")"},
  }));
  CHECK(edited("s: " + before + " # why\n", {{"/s", value}}) == "s: " + after + " # why\n");
}

TEST_CASE("flow style stays flow style") {
  const auto [before, after] = GENERATE(table<const char*, const char*>({
      {"v: [a]", "v: [a, {name: b, at: /b}]"},
      {"v: [ a, ]", "v: [ a, {name: b, at: /b}, ]"},
      {"v: []", "v: [{name: b, at: /b}]"},
      {"v:\n- {name: a}", "v:\n- {name: a}\n- {name: b, at: /b}"},
      {"v: [\n  a # why\n  ]", "v: [\n  a, # why\n  {name: b, at: /b}\n  ]"},
      {"v: [\n  a, # why\n  ]", "v: [\n  a, # why\n  {name: b, at: /b},\n  ]"},
  }));
  CHECK(edited(before, {{"/v/-", kItem}}) == after);
}

TEST_CASE("JSON keeps its layout") {
  const auto [before, after] = GENERATE(table<const char*, const char*>({
      {R"({"a":1})", R"({"a":1,"v":[{"name":"b","at":"/b"}]})"},
      {R"({"a": 1})", R"({"a": 1, "v": [{"name": "b", "at": "/b"}]})"},
      {R"({"v": null})", R"({"v": [{"name": "b", "at": "/b"}]})"},
      {"{\n\t\"a\": 1\n}\n",
       "{\n\t\"a\": 1,\n\t\"v\": [\n\t\t{\n\t\t\t\"name\": \"b\",\n\t\t\t\"at\": "
       "\"/b\"\n\t\t}\n\t]\n}\n"},
  }));
  CHECK(edited(before, {{"/v", kList}}) == after);
}

TEST_CASE("an anchor is edited once when every alias needs the same") {
  CHECK(edited("a: &x [1]\nb: *x\n", {{"/a/-", "2"}, {"/b/-", "2"}}) == "a: &x [1, 2]\nb: *x\n");
}

TEST_CASE("a value from an alias or a merge is replaced where it is used") {
  CHECK(edited("a: &x 1\nb: *x\n", {{"/b", "2"}}) == "a: &x 1\nb: 2\n");
  CHECK(edited("a: &x {k: 1}\nb:\n  <<: *x\n", {{"/b/k", "2"}}) ==
        "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n");
}

TEST_CASE("a change that an alias would spread is refused, with the alias's line") {
  const auto* text = "a: &x [1]\nz: 0\nb: *x\n";
  const auto refusal = StartsWith(R"(line 3: the alias "*x" shares the value on line 1)");
  CHECK_THAT(edited(text, {{"/a/-", "2"}}), refusal);
  CHECK_THAT(edited(text, {{"/b/-", "2"}}), refusal);
  CHECK_THAT(edited(text, {{"/a/-", "2"}, {"/b/-", "3"}}), refusal);
  CHECK_THAT(edited("a: &x 1\nz: 0\nb: *x\n", {{"/a", "2"}}), refusal);
  CHECK_THAT(edited("a: &x {k: 1}\nz: 0\nb: *x\n", {{"/b/k", "2"}}), refusal);
  CHECK_THAT(edited("a: &x {k: 1}\nz: 0\nb: *x\n", {{"/a/new", "2"}}), refusal);
  const auto* merged = "a: &x {k: 1}\nb:\n  j: 1\n  <<: *x\n";
  CHECK_THAT(edited(merged, {{"/a/new", "2"}}), StartsWith("line 4: the merge key shares"));
  CHECK_THAT(edited(merged, {{"/a/k", "2"}}), StartsWith("line 4: the merge key shares"));
}

TEST_CASE("syntax that cannot take the edit is refused, not damaged") {
  CHECK_THAT(edited("z: 0\nv: [k: 1]\n", {{"/v/0/new", "2"}}),
             StartsWith("line 2: the YAML here cannot be edited safely"));
}

}  // namespace
}  // namespace shm_injector::yaml
