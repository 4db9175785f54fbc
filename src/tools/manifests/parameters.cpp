#include "tools/manifests/parameters.h"

#include <algorithm>

#include "formats/yaml/plain_scalar.h"

namespace shm_injector {
namespace {

/// Far longer than any name or quantity. Longer defaults hold scripts or keys, which no decision
/// reads, and filling them in everywhere could take any amount of memory.
constexpr std::size_t kMaxDefaultBytes = 256;

}  // namespace

Parameters::Parameters(const yaml::Node& openshift_template) {
  for (const auto& parameter : openshift_template["parameters"].items) {
    const std::string& value = parameter["value"].text;
    if (!value.empty() && value.size() <= kMaxDefaultBytes)
      defaults_[parameter["name"].text] = value;
  }
}

std::string Parameters::fill(std::string_view text) const {
  std::string filled;
  for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const bool is_double = text.substr(start).starts_with("${{");
    const std::string_view closing = is_double ? "}}" : "}";
    const std::size_t name = start + 1 + closing.size();
    const std::size_t end = std::min(text.find_first_of("$}", name), text.size());
    const auto known = defaults_.find(text.substr(name, end - name));
    if (known != defaults_.end() && text.substr(end).starts_with(closing)) {
      filled.append(text.substr(0, start)).append(known->second);
      text.remove_prefix(end + closing.size());
    } else {
      filled.append(text.substr(0, end));
      text.remove_prefix(end);
    }
  }
  return filled.append(text);
}

void Parameters::fill(yaml::Node& node) const {
  if (defaults_.empty()) return;
  for (auto& item : node.items) fill(item);
  for (auto& field : node.fields) fill(field.value);
  if (node.type != yaml::Type::kString) return;

  const bool is_typed =
      node.text.starts_with("${{") && node.text.find("}}") + 2 == node.text.size();
  node.text = fill(node.text);
  // The type changes only if JSON would read the text that way, so "on" and "010" stay strings.
  if (const auto typed = is_typed ? yaml::resolve_plain(node.text) : std::nullopt;
      typed && typed->text == node.text) {
    node.type = typed->type;
  }
}

}  // namespace shm_injector
