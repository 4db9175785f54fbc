#include "formats/yaml/layout.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "formats/yaml/plain_scalar.h"

namespace shm_injector::yaml {
namespace {

using nlohmann::json;

/// The keys in sorted order, except that "name" comes first, as people write it.
std::vector<std::string> keys_of(const json& map) {
  std::vector<std::string> keys;
  for (const auto& field : map.items()) {
    keys.insert(field.key() == "name" ? keys.begin() : keys.end(), field.key());
  }
  return keys;
}

bool needs_no_quotes(std::string_view text) {
  const auto is_harmless = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
  };
  const auto resolved = resolve_plain(text);
  return resolved && resolved->type == Type::kString && !text.starts_with('-') &&
         std::ranges::all_of(text, is_harmless);
}

bool is_block(const Node& node, Type type) {
  return node.type == type && !node.is_flow && !node.alias;
}

std::string spaces(std::size_t count) { return std::string().append(count, ' '); }

}  // namespace

void Layout::learn_from(const SourceText& source, const Node& map) {
  if (map.fields.empty()) return;
  if (const char end = source.at(source.line_end(map.span.begin)); end != '\0') {
    line_break_ = end == '\r' ? "\r\n" : "\n";
  }
  if (map.is_flow) {
    learn_from_flow(source, map);
  } else {
    learn_from_block(source, map);
  }
}

void Layout::learn_from_block(const SourceText& source, const Node& map) {
  const std::size_t column = source.column(map.span.begin);
  // This runs for every edit below the map, which may have thousands of fields.
  constexpr std::size_t kSample = 64;
  for (const Field& field : std::span(map.fields).last(std::min(map.fields.size(), kSample))) {
    const Node& value = field.value;
    const std::size_t inner = source.column(value.span.begin);
    if (field.merge || inner < column) continue;
    if (is_block(value, Type::kMap) && inner > column) map_step_ = inner - column;
    if (!is_block(value, Type::kList) || value.items.empty()) continue;
    list_step_ = inner - column;
    const Node& first = value.items.front();
    if (is_block(first, Type::kMap) && first.line == value.line) {
      dash_width_ = std::max<std::size_t>(first.span.begin - value.span.begin, 2);
    }
  }
}

void Layout::learn_from_flow(const SourceText& source, const Node& map) {
  const Span key = map.fields.front().key_span;
  is_json_ = source.at(key.begin) == '"';
  is_compact_ = is_json_ && source.at(key.end) == ':' && source.at(key.end + 1) != ' ';
  const auto outer = source.indentation(map.span.begin);
  const auto inner = source.indentation(key.begin);
  if (inner.size() > outer.size()) flow_step_ = inner.substr(outer.size());
}

std::string Layout::new_line(std::string_view indentation) const {
  return std::string(line_break_).append(indentation);
}

std::string Layout::string(const std::string& text) const {
  return !is_json_ && needs_no_quotes(text) ? text : json(text).dump();
}

std::string Layout::block_field(const std::string& key, const json& value,
                                std::size_t column) const {
  return string(key) + ':' + block_value(value, column);
}

std::string Layout::block_value(const json& value, std::size_t column) const {
  if (!value.is_structured() || value.empty()) return ' ' + flow_value(value);
  const std::size_t inner = column + (value.is_array() ? list_step_ : map_step_);
  const std::string start = new_line(spaces(inner));
  std::string text;
  if (value.is_array()) {
    for (const auto& item : value) text += start + block_item(item, inner);
  } else {
    for (const auto& key : keys_of(value)) text += start + block_field(key, value.at(key), inner);
  }
  return text;
}

std::string Layout::block_item(const json& item, std::size_t column, bool as_flow) const {
  std::string text = '-' + spaces(dash_width_ - 1);
  if (as_flow || !item.is_object() || item.empty()) return text + flow_value(item);
  const std::size_t inner = column + dash_width_;
  std::string separator;
  for (const auto& key : keys_of(item)) {
    text += separator + block_field(key, item.at(key), inner);
    separator = new_line(spaces(inner));
  }
  return text;
}

std::string Layout::flow_field(const std::string& key, const json& value,
                               const Indentation& indentation) const {
  return (string(key) + ':').append(flow_space()) + flow_value(value, indentation);
}

std::string Layout::flow_value(const json& value, const Indentation& indentation) const {
  if (value.is_string()) return string(value.get<std::string>());
  if (!value.is_structured() || value.empty()) return value.dump();

  const Indentation inner = is_json_ && indentation ? *indentation + flow_step_ : Indentation();
  std::string text;
  const auto add = [&](const std::string& entry) {
    if (!text.empty()) text.append(",").append(inner ? "" : flow_space());
    text += inner ? new_line(*inner) + entry : entry;
  };
  if (value.is_array()) {
    for (const auto& item : value) add(flow_value(item, inner));
  } else {
    for (const auto& key : keys_of(value)) add(flow_field(key, value.at(key), inner));
  }
  if (inner) text += new_line(*indentation);
  return value.is_array() ? '[' + text + ']' : '{' + text + '}';
}

}  // namespace shm_injector::yaml
