#include "formats/yaml/digest.h"

#include <array>
#include <cstring>
#include <functional>
#include <ranges>
#include <string_view>
#include <utility>

namespace shm_injector::yaml {
namespace {

std::size_t hash_text(std::string_view text) { return std::hash<std::string_view>()(text); }

std::size_t hash_pair(std::size_t first, std::size_t second) {
  const std::array pair = {first, second};
  return hash_text({reinterpret_cast<const char*>(pair.data()), sizeof pair});
}

auto changes_to(const Node& node, const Changes& changes) {
  const auto [begin, end] = changes.equal_range(&node);
  return std::ranges::subrange(begin, end) | std::views::values;
}

const Node* replacement_of(const Field& field, const Node& map, const Changes& changes) {
  for (const Field* change : changes_to(map, changes)) {
    if (change->key == field.key) return &change->value;
  }
  return nullptr;
}

}  // namespace

std::size_t digest_of(const Node& node, const Changes& changes) {
  std::size_t digest = std::to_underlying(node.type);
  if (!node.is_collection()) return hash_pair(digest, hash_text(node.text));
  // A collection has text only if `reduce_to_digest` stored its digest there.
  if (!node.text.empty()) {
    std::memcpy(&digest, node.text.data(), sizeof digest);
    return digest;
  }
  const auto add = [&](std::string_view key, const Node& value) {
    const std::size_t inner = digest_of(value, changes);
    digest = node.type == Type::kMap ? digest + hash_pair(hash_text(key), inner)
                                     : hash_pair(digest, inner);
  };
  for (const Node& item : node.items) add("", item);
  for (const Field& field : node.fields) {
    if (replacement_of(field, node, changes) == nullptr) add(field.key, field.value);
  }
  for (const Field* change : changes_to(node, changes)) add(change->key, change->value);
  return digest;
}

void reduce_to_digest(Node& node) {
  if (!node.is_collection()) return;
  const std::size_t digest = digest_of(node);
  node.text.assign(reinterpret_cast<const char*>(&digest), sizeof digest);
  node.items = std::vector<Node>();
  node.fields = std::vector<Field>();
}

std::vector<std::string> steps_to_difference(const Node& before, const Changes& changes,
                                             const Node& after) {
  const auto descend = [&](std::string step, const Node& old_value, const Node& new_value) {
    auto steps = steps_to_difference(old_value, changes, new_value);
    steps.insert(steps.begin(), std::move(step));
    return steps;
  };
  for (std::size_t i = 0; i < before.items.size() && i < after.items.size(); ++i) {
    if (digest_of(before.items[i], changes) == digest_of(after.items[i])) continue;
    return descend(std::to_string(i), before.items[i], after.items[i]);
  }
  for (const Field& field : before.fields) {
    const Node* replacement = replacement_of(field, before, changes);
    const Node& expected = replacement != nullptr ? *replacement : field.value;
    if (digest_of(expected, changes) == digest_of(after[field.key])) continue;
    return descend(field.key, field.value, after[field.key]);
  }
  return {};
}

}  // namespace shm_injector::yaml
