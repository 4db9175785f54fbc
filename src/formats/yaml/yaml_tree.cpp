#include "formats/yaml/yaml_tree.h"

#include <algorithm>
#include <format>
#include <numeric>

namespace shm_injector::yaml {
namespace {

void append_string(std::string& json, std::string_view text) {
  json += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      json += std::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  json += '"';
}

void append_json(std::string& json, const Node& node) {
  switch (node.type) {
    case Type::kNull: json += "null"; break;
    case Type::kBool:
    case Type::kNumber: json += node.text; break;
    case Type::kString: append_string(json, node.text); break;
    case Type::kList:
      json += '[';
      for (const Node& item : node.items) {
        if (&item != node.items.data()) json += ',';
        append_json(json, item);
      }
      json += ']';
      break;
    case Type::kMap:
      json += '{';
      for (const Field& field : node.fields) {
        if (&field != node.fields.data()) json += ',';
        append_string(json, field.key);
        json += ':';
        append_json(json, field.value);
      }
      json += '}';
      break;
  }
}

}  // namespace

std::string Error::text() const { return std::format("line {}: {}", line, cause); }

void Node::index_keys() {
  constexpr std::size_t kFewFields = 32;
  if (fields.size() <= kFewFields) return;
  std::vector<std::uint32_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {},
                    [this](std::uint32_t i) -> std::string_view { return fields[i].key; });
  for (std::size_t i = 0; i < order.size(); ++i) fields[i].index_entry = order[i];
  indexed_fields = static_cast<std::uint32_t>(fields.size());
}

const Field* Node::find(std::string_view key) const {
  if (indexed_fields > 0 && indexed_fields == fields.size()) {
    const auto key_of = [this](const Field& entry) -> std::string_view {
      return fields[entry.index_entry].key;
    };
    const auto entry = std::ranges::lower_bound(fields, key, {}, key_of);
    return entry != fields.end() && key_of(*entry) == key ? &fields[entry->index_entry] : nullptr;
  }
  const auto field = std::ranges::find(fields, key, &Field::key);
  return field == fields.end() ? nullptr : &*field;
}

const Node& Node::operator[](std::string_view key) const {
  static const Node absent;
  const Field* field = find(key);
  return field == nullptr ? absent : field->value;
}

std::string to_json(const Node& node) {
  std::string json;
  append_json(json, node);
  return json;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMaxBytes = 64;
  std::string quoted = "\"";
  for (const char c : text.substr(0, kMaxBytes)) {
    const bool is_printable = c >= ' ' && c <= '~';
    quoted +=
        is_printable ? std::string{c} : std::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + (text.size() > kMaxBytes ? "...\"" : "\"");
}

}  // namespace shm_injector::yaml
