#include <simdutf.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <format>
#include <istream>
#include <string>
#include <utility>

#include "formats/yaml/likely_cause.h"
#include "formats/yaml/parser_input.h"
#include "formats/yaml/parsers.h"
#include "formats/yaml/plain_scalar.h"
#include "formats/yaml/tree_builder.h"

namespace shm_injector::yaml {
namespace {

/// yaml-cpp writes the escapes \_ and \N, for U+00A0 and U+0085, without their first byte.
std::string mend_escapes(std::string_view value) {
  std::string mended;
  for (;;) {
    const std::size_t valid = simdutf::validate_utf8_with_errors(value).count;
    mended += value.substr(0, valid);
    if (valid == value.size()) return mended;
    mended += {'\xC2', value[valid]};
    value.remove_prefix(valid + 1);
  }
}

/// Passes yaml-cpp's events to the builder, and works out where each value ends. It also refuses
/// invalid YAML that yaml-cpp lets through.
class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(const SourceText& source, TreeBuilder& builder)
      : source_(source), builder_(builder), input_(source, cursor_) {}

  [[nodiscard]] std::streambuf* input() { return &input_; }
  [[nodiscard]] std::size_t offset_of(const YAML::Mark& mark) const {
    return input_.source_offset(mark.pos);
  }

  /// The end of the last token that was understood.
  [[nodiscard]] std::size_t cursor() const { return cursor_; }

  /// Where the cause of an error may start. A template's `{{` is at first parsed as two nested
  /// maps.
  [[nodiscard]] std::size_t suspect() const {
    const Node* open = builder_.innermost();
    if (open == nullptr || !open->is_flow) return cursor_;
    const std::size_t brace = open->span.begin;
    const bool is_doubled = source_.at(brace + 1) == '{' || source_.at(brace - 1) == '{';
    return is_doubled ? source_.line_begin(brace) : cursor_;
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    const std::size_t begin = offset_of(mark);
    const bool has_marker = source_.is_separator(begin);
    // yaml-cpp takes any stray text for a new document, at times without ever moving past it.
    if (!is_first_document_ && !has_marker) {
      refuse(begin, "this text belongs to no value; check its indentation, or put --- above it");
    }
    is_first_document_ = false;
    cursor_ = has_marker ? begin + kSeparator.size() : begin;
  }

  void OnDocumentEnd() override {}

  /// `mark` is not used, because for an omitted value it points at some other token.
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override {
    skip_indicator();
    const std::size_t begin = cursor_;
    if (anchor != 0) cursor_ = source_.name_end(source_.skip_blank(cursor_));
    Span span{cursor_, cursor_};
    const std::size_t next = source_.skip_blank(cursor_);
    const auto word = source_.text().substr(next, source_.name_end(next) - next);
    if (word == "~" || word == "null" || word == "Null" || word == "NULL") {
      span = {next, next + word.size()};
    }
    cursor_ = span.end;
    builder_.add_scalar({.span = span}, anchor == 0 ? span.begin : begin, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::size_t begin = checked_offset(mark);
    cursor_ = source_.name_end(begin);
    builder_.add_alias({begin, cursor_}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::size_t begin = checked_offset(mark);
    Node scalar = resolve(tag, value, begin);
    scalar.span = scalar_span(begin, value);
    cursor_ = scalar.span.end;
    builder_.add_scalar(std::move(scalar), begin, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    const std::size_t begin = checked_offset(mark);
    open(Type::kList, style, begin, source_.skip_blank(source_.properties_end(begin)), anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    const std::size_t begin = checked_offset(mark);
    // An anchor or a tag here may belong to the first key, and is then part of the map's content.
    std::size_t content = begin;
    const int own_properties = (anchor == 0 ? 0 : 1) + (tag == "?" ? 0 : 1);
    for (int i = 0; i < own_properties; ++i)
      content = source_.skip_blank(source_.name_end(content));
    open(Type::kMap, style, begin, content, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  [[noreturn]] void refuse(std::size_t offset, std::string_view cause) const {
    throw Refusal(source_.line_number(offset), std::string(cause));
  }

  [[nodiscard]] std::size_t checked_offset(const YAML::Mark& mark) const {
    const std::size_t offset = offset_of(mark);
    const Node* parent = builder_.innermost();
    if (parent != nullptr && !parent->is_flow && source_.indentation(offset).contains('\t')) {
      refuse(offset, kTabCause);
    }
    // Indenting with no-break spaces is valid YAML, but they become part of the key, which then
    // lands at the wrong depth.
    if (source_.from(offset).starts_with(kNoBreakSpace) && source_.starts_line(offset)) {
      refuse(offset, kNoBreakSpaceCause);
    }
    return offset;
  }

  /// Moves past the colon or dash that comes before the next value.
  void skip_indicator() {
    const Node* parent = builder_.innermost();
    if (parent == nullptr || builder_.expects_key()) return;
    const char indicator = parent->type == Type::kMap ? ':' : parent->is_flow ? ',' : '-';
    const std::size_t next = source_.skip_blank(cursor_);
    if (source_.at(next) == indicator) cursor_ = next + 1;
  }

  [[nodiscard]] Span scalar_span(std::size_t begin, std::string_view value) const {
    const std::size_t after_properties = source_.properties_end(begin);
    const std::size_t content = source_.skip_blank(after_properties);
    const char first = source_.at(content);
    if (first == '|' || first == '>') return {content, source_.block_scalar_end(content, value)};
    if (first == '"' || first == '\'') {
      const auto end = source_.quoted_end(content);
      if (!end) refuse(content, "a quote is never closed");
      // A tag with no value may be followed by a quoted key.
      if (!value.empty() || source_.at(source_.skip_blank(*end)) != ':' || content == begin) {
        return {content, *end};
      }
    }
    if (value.empty()) return {after_properties, after_properties};
    return {content, source_.plain_end(content, value)};
  }

  [[nodiscard]] Node resolve(std::string_view tag, const std::string& value,
                             std::size_t begin) const {
    constexpr std::string_view kCoreTags = "tag:yaml.org,2002:";
    const auto core_tag = tag.starts_with(kCoreTags) ? tag.substr(kCoreTags.size()) : "";
    if (tag != "?" && core_tag != "int" && core_tag != "float" && core_tag != "bool" &&
        core_tag != "null") {
      return {.type = Type::kString, .text = mend_escapes(value)};
    }
    auto scalar = resolve_plain(tag == "?" ? value : mend_escapes(value));
    if (!scalar) refuse(begin, std::format("Kubernetes cannot read the number {}", quote(value)));
    return *std::move(scalar);
  }

  void open(Type type, YAML::EmitterStyle::value style, std::size_t begin, std::size_t content,
            YAML::anchor_t anchor) {
    const Node* parent = builder_.innermost();
    const bool is_flow =
        style == YAML::EmitterStyle::Flow || (parent != nullptr && parent->is_flow);
    const Node collection{.type = type, .span = {content, content}, .is_flow = is_flow};
    cursor_ = has_brackets(collection) ? content + 1 : content;
    builder_.open(collection, begin, anchor);
  }

  void close() {
    if (has_brackets(*builder_.innermost())) {
      const std::size_t bracket = source_.skip_blank(cursor_, ",");
      if (source_.at(bracket) != (builder_.innermost()->type == Type::kMap ? '}' : ']')) {
        refuse(builder_.innermost()->span.begin, "a bracket or brace is never closed");
      }
      cursor_ = bracket + 1;
    }
    builder_.close(cursor_);
  }

  /// The map in `[key: value]` is in flow style, and yet has no braces.
  [[nodiscard]] bool has_brackets(const Node& collection) const {
    return collection.is_flow &&
           source_.at(collection.span.begin) == (collection.type == Type::kMap ? '{' : '[');
  }

  const SourceText& source_;
  TreeBuilder& builder_;
  std::size_t cursor_ = 0;
  bool is_first_document_ = true;
  ParserInput input_;
};

}  // namespace

std::vector<Node> parse_yaml_stream(const SourceText& source, Retention retention) {
  TreeBuilder builder(source, retention);
  YamlEvents events(source, builder);
  Error error;
  try {
    std::istream stream(events.input());
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
    return std::move(builder).take_documents();
  } catch (const YAML::Exception& fault) {
    const std::size_t offset =
        fault.mark.is_null() ? events.cursor() : events.offset_of(fault.mark);
    const std::string message = quote(fault.msg);
    error = {source.line_number(std::min(offset, source.text().size() - 1)),
             "not valid YAML: " + message.substr(1, message.size() - 2)};
  } catch (const Refusal& refusal) {
    error = refusal.error();
  }
  error = with_likely_cause(source, events.suspect(), error);
  throw Refusal(error.line, error.cause);
}

}  // namespace shm_injector::yaml
