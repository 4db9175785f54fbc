#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "formats/yaml/parsers.h"
#include "formats/yaml/plain_scalar.h"
#include "formats/yaml/tree_builder.h"

namespace shm_injector::yaml {
namespace {

using nlohmann::json;

/// nlohmann's events carry no positions, so this class tracks its own position in the text.
class JsonEvents final : public json::json_sax_t {
 public:
  JsonEvents(const SourceText& source, TreeBuilder& builder) : source_(source), builder_(builder) {}

  [[nodiscard]] std::size_t cursor() const { return cursor_; }

  bool null() override { return literal(); }
  bool boolean(bool /*value*/) override { return literal(); }
  bool number_integer(number_integer_t /*value*/) override { return literal(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return literal(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return literal();
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& value) override { return string(value); }
  bool start_object(std::size_t /*size*/) override { return open(Type::kMap); }
  bool start_array(std::size_t /*size*/) override { return open(Type::kList); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool string(string_t& value) override {
    const std::size_t begin = next_token();
    cursor_ = source_.quoted_end(begin).value();
    builder_.add_scalar({.type = Type::kString, .text = value, .span = {begin, cursor_}}, begin);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    return false;
  }

 private:
  [[nodiscard]] std::size_t next_token() const { return source_.skip_blank(cursor_, ",:"); }

  bool literal() {
    const std::size_t begin = next_token();
    cursor_ = source_.name_end(begin);
    auto scalar = resolve_plain(source_.text().substr(begin, cursor_ - begin));
    if (!scalar) return false;
    scalar->span = {begin, cursor_};
    builder_.add_scalar(*std::move(scalar), begin);
    return true;
  }

  bool open(Type type) {
    const std::size_t begin = next_token();
    cursor_ = begin + 1;
    builder_.open({.type = type, .span = {begin, begin}, .is_flow = true}, begin);
    return true;
  }

  bool close() {
    cursor_ = next_token() + 1;
    builder_.close(cursor_);
    return true;
  }

  const SourceText& source_;
  TreeBuilder& builder_;
  std::size_t cursor_ = 0;
};

}  // namespace

std::optional<std::vector<Node>> parse_json_stream(const SourceText& source, Retention retention) {
  const auto after_spaces = [&](std::size_t offset) {
    return source.from(source.text().find_first_not_of(" \t\r\n", offset));
  };
  TreeBuilder builder(source, retention);
  JsonEvents events(source, builder);
  auto rest = after_spaces(0);
  do {
    const bool parsed =
        rest.starts_with('{') &&
        json::sax_parse(rest, &events, json::input_format_t::json, /*strict=*/false);
    if (!parsed) return std::nullopt;
    rest = after_spaces(events.cursor());
  } while (!rest.empty());
  return std::move(builder).take_documents();
}

}  // namespace shm_injector::yaml
