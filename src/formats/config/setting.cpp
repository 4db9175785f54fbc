#include "formats/config/setting.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using yaml::Type;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, std::size_t{0});
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// The valid name that is nearest to what was written. Names that contain the written text or are
/// contained in it come first, so "helper" gives "helperContainers".
const std::string& nearest(std::string_view written, const Setting::Names& names) {
  const std::string wanted = lowercase(written.substr(0, 64));
  return *std::ranges::min_element(names, {}, [&](const std::string& name) {
    const std::string candidate = lowercase(name);
    const bool overlaps = candidate.contains(wanted) || wanted.contains(candidate);
    const std::size_t longer = std::max(wanted.size(), candidate.size());
    return std::pair(!overlaps, edit_distance(wanted, candidate) * 100 / longer);
  });
}

std::string listed(const Setting::Names& names) {
  std::string text;
  for (const auto& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

std::string describe(const yaml::Node& node) {
  switch (node.type) {
    case Type::kNull: return "null";
    case Type::kBool:
    case Type::kNumber: return node.text;
    case Type::kString: return in_quotes(node.text);
    case Type::kList: return "a list";
    case Type::kMap: return "a map";
  }
  std::unreachable();
}

}  // namespace

Setting::Setting(const yaml::Node& node, std::string path, std::size_t line)
    : node_(&node), path_(std::move(path)), line_(line) {}

void Setting::allow_keys(const Names& keys) const {
  if (node_->type != Type::kMap) fail_expecting("a map with keys from: " + listed(keys));
  for (const auto& field : node_->fields) {
    if (std::ranges::contains(keys, field.key)) continue;
    throw ConfigError(
        std::format("line {}: unknown key {}{}; the nearest valid key is \"{}\" (valid: {})",
                    field.line, in_quotes(field.key), path_.empty() ? "" : " in " + path_,
                    nearest(field.key, keys), listed(keys)));
  }
}

std::optional<Setting> Setting::find(std::string_view key) const {
  const yaml::Field* field = node_->find(key);
  if (field == nullptr || field->value.type == Type::kNull) return std::nullopt;
  return Setting(field->value, (path_.empty() ? "" : path_ + '.') + printable(key), field->line);
}

Setting Setting::require(std::string_view key) const {
  auto setting = find(key);
  if (!setting) fail("needs a value for " + in_quotes(key));
  return *std::move(setting);
}

std::vector<Setting> Setting::items() const {
  if (node_->type != Type::kList) fail_expecting("a list");
  std::vector<Setting> settings;
  settings.reserve(node_->items.size());
  for (const auto& item : node_->items) {
    settings.push_back({item, std::format("{}[{}]", path_, settings.size()), item.line});
  }
  return settings;
}

Setting::Names Setting::keys() const {
  if (node_->type != Type::kMap) fail_expecting("a map");
  Names names;
  for (const auto& field : node_->fields) names.push_back(field.key);
  return names;
}

std::string Setting::scalar() const {
  return node_->type == Type::kString || node_->type == Type::kNumber ? node_->text : "";
}

std::string Setting::string() const {
  if (node_->type == Type::kString) return node_->text;
  fail_expecting(node_->is_collection() ? "a string" : "a string in quotes");
}

bool Setting::boolean() const {
  if (node_->type != Type::kBool) fail_expecting("true or false with no quotes");
  return node_->text == "true";
}

std::size_t Setting::one_of(const Names& words) const {
  const auto word = std::ranges::find(words, scalar());
  if (word != words.end()) return static_cast<std::size_t>(word - words.begin());
  if (node_->type != Type::kString) fail_expecting("one of " + listed(words));
  fail(std::format("cannot be {}; the nearest valid value is \"{}\" (valid: {})", describe(*node_),
                   nearest(node_->text, words), listed(words)));
}

void Setting::fail(std::string_view problem) const {
  throw ConfigError(
      std::format("line {}: {} {}", line_, path_.empty() ? "the configuration" : path_, problem));
}

void Setting::fail_expecting(std::string_view expected) const {
  fail(std::format("must be {}, not {}", expected, describe(*node_)));
}

}  // namespace shm_injector
