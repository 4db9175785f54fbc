#include "formats/yaml/text_edits.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace shm_injector::yaml {
namespace {

using nlohmann::json;
using Edits = std::vector<TextEdit>;
using Key = std::optional<std::string>;

TextEdit insertion(std::size_t offset, std::string text) {
  return {{offset, offset}, std::move(text)};
}

/// Comments that are indented under the last entry stay with it.
std::size_t end_of_block(const SourceText& source, const Node& collection) {
  const std::size_t column = source.column(collection.span.begin);
  std::size_t end = source.line_end(collection.span.end);
  while (true) {
    const std::size_t next = source.next_line(end);
    const std::size_t indented = source.indentation(next).size();
    if (next <= end || indented <= column || source.at(next + indented) != '#') return end;
    end = source.line_end(next);
  }
}

Edits append_to_block(const SourceText& source, const Layout& layout, const Node& collection,
                      const Key& key, const json& value) {
  const std::size_t column = source.column(collection.span.begin);
  const bool like_last_item = !collection.items.empty() && collection.items.back().is_flow;
  const std::string entry = key ? layout.block_field(*key, value, column)
                                : layout.block_item(value, column, like_last_item);
  if (key && ends_in_open_block_scalar(source, collection)) {
    return {
        insertion(collection.last_entry.begin, entry + layout.new_line(std::string(column, ' ')))};
  }
  // The line break goes before the new text, so that a file with no final line break still has
  // none.
  return {insertion(end_of_block(source, collection),
                    layout.new_line(std::string(column, ' ')) + entry)};
}

Layout::Indentation own_line(const SourceText& source, std::size_t offset) {
  if (!source.starts_line(offset)) return std::nullopt;
  return std::string(source.indentation(offset));
}

Edits append_to_flow(const SourceText& source, const Layout& layout, const Node& collection,
                     const Key& key, const json& value, const Edits& earlier) {
  const auto entry = [&](const Layout::Indentation& indentation) {
    return key ? layout.flow_field(*key, value, indentation)
               : layout.flow_value(value, indentation);
  };
  const Span last = collection.last_entry;
  if (last.end == 0) return {insertion(collection.span.begin + 1, entry({}))};

  // Kubernetes would read "key:," as one word.
  const std::string comma = source.at(last.end - 1) == ':' ? " ," : ",";
  const auto indentation = own_line(source, last.begin);
  if (!indentation)
    return {insertion(last.end, (comma + std::string(layout.flow_space())) + entry({}))};

  const std::string line = layout.new_line(*indentation) + entry(indentation);
  const std::size_t next = source.skip_blank(last.end);
  const bool has_comma = source.at(next) == ',';
  const std::size_t line_end = source.line_end(has_comma ? next : last.end);
  if (collection.span.end <= line_end) return {insertion(last.end, comma + line)};
  if (has_comma) return {insertion(line_end, line + ',')};
  if (std::ranges::contains(earlier, comma, &TextEdit::text))
    return {insertion(line_end, ',' + line)};
  return {insertion(last.end, comma), insertion(line_end, line)};
}

Edits replace_value(const SourceText& source, const Layout& layout, const Node& map,
                    const Field& field, const json& value) {
  Span old = field.value.alias.value_or(field.value.span);
  const auto written = source.from(old.begin).substr(0, old.end - old.begin);
  if (written.starts_with('[') && written.contains('#') && field.value.items.empty() &&
      value.is_array()) {
    // An empty list with comments in it is filled, and not replaced, so that the comments stay.
    const std::string list = layout.flow_value(value);
    return {insertion(old.begin + 1, list.substr(1, list.size() - 2))};
  }
  if (!map.is_flow && value.is_structured() && !value.empty()) {
    while (source.at(old.begin - 1) == ' ') --old.begin;
    return {{old, ""},
            insertion(source.line_end(old.end),
                      layout.block_value(value, source.column(map.span.begin)))};
  }
  std::string text = layout.flow_value(value, own_line(source, field.key_span.begin));
  const char quote = source.at(old.begin);
  if (old.begin == old.end) {
    text.insert(0, " ");
  } else if ((quote == '"' || quote == '\'') && value.is_string() && !text.starts_with('"')) {
    text = quote + text + quote;
  }
  return {{old, text}};
}

/// Removes the old value's tag, as in `volumes: !!null`, since it would not fit a value of another
/// type.
std::optional<TextEdit> removal_of_tag(const SourceText& source, const Field& field) {
  std::size_t at = source.skip_blank(field.key_span.end, ":");
  if (source.at(at) == '&') at = source.skip_blank(source.name_end(at));
  if (source.at(at) != '!' || at >= field.value.alias.value_or(field.value.span).begin) return {};
  const std::size_t end = source.name_end(at);
  while (source.at(at - 1) == ' ') --at;
  return TextEdit{{at, end}, ""};
}

}  // namespace

bool ends_in_open_block_scalar(const SourceText& source, const Node& node) {
  if (node.alias || node.span.end < source.text().size() || source.text().ends_with('\n')) {
    return false;
  }
  if (!node.items.empty()) return ends_in_open_block_scalar(source, node.items.back());
  if (!node.fields.empty()) return ends_in_open_block_scalar(source, node.fields.back().value);
  const char first = source.at(node.span.begin);
  return (first == '|' || first == '>') && node.text.ends_with('\n');
}

void add_edits(const SourceText& source, const Layout& layout, const Node& collection,
               const Key& key, const json& value, Edits& edits) {
  // A field that a merge brought in is overridden here, and not changed at its source.
  if (const Field* field = key ? collection.find(*key) : nullptr;
      field != nullptr && !field->merge) {
    // A new value for the last field must come before any field that is appended.
    edits.insert_range(edits.begin(), replace_value(source, layout, collection, *field, value));
    if (const auto removal = removal_of_tag(source, *field)) edits.insert(edits.begin(), *removal);
    return;
  }
  edits.append_range(collection.is_flow
                         ? append_to_flow(source, layout, collection, key, value, edits)
                         : append_to_block(source, layout, collection, key, value));
}

}  // namespace shm_injector::yaml
