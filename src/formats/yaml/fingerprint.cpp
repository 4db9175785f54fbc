#include "formats/yaml/fingerprint.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

namespace shm_injector::yaml {
namespace {

struct Child {
  std::string_view key;  ///< Empty in a list.
  const Node* value;
};

std::vector<Child> children_of(const Node& node, const Fingerprint::Changes& changes) {
  const auto found = node.is_collection() ? changes.find(&node) : changes.end();
  const Field* change = found == changes.end() ? nullptr : found->second;
  std::vector<Child> children;
  for (const Node& item : node.items) children.push_back({"", &item});
  for (const Field& field : node.fields) {
    if (change == nullptr || change->key != field.key)
      children.push_back({field.key, &field.value});
  }
  const bool is_map = node.type == Type::kMap;
  if (change != nullptr)
    children.push_back({is_map ? change->key : std::string_view(), &change->value});
  if (is_map) std::ranges::sort(children, {}, &Child::key);
  return children;
}

std::size_t hash_of(const Child& child, std::size_t children) {
  constexpr std::size_t kPrime = 1'000'003;
  const std::hash<std::string_view> hash;
  std::size_t combined = hash(child.key);
  for (const std::size_t part :
       {hash(child.value->text), std::size_t{std::to_underlying(child.value->type)}, children}) {
    combined = (combined * kPrime) + part;
  }
  return combined;
}

/// Offers each value's hash to `accept`, parents first. Returns the steps to one that it rejects.
std::optional<std::vector<std::string>> walk(const Child& start,
                                             const Fingerprint::Changes& changes,
                                             const std::function<bool(std::size_t)>& accept) {
  const auto children = children_of(*start.value, changes);
  if (!accept(hash_of(start, children.size()))) return std::vector<std::string>();
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (auto steps = walk(children[i], changes, accept)) {
      const bool is_map = start.value->type == Type::kMap;
      steps->insert(steps->begin(), is_map ? std::string(children[i].key) : std::to_string(i));
      return steps;
    }
  }
  return std::nullopt;
}

}  // namespace

Fingerprint::Fingerprint(const std::vector<Node>& documents, const Changes& changes) {
  for (const Node& document : documents) {
    walk({"", &document}, changes, [this](std::size_t hash) {
      hashes_.push_back(hash);
      return true;
    });
  }
}

std::optional<Fingerprint::Difference> Fingerprint::first_difference(
    const std::vector<Node>& documents) const {
  std::size_t next = 0;
  const auto matches = [&](std::size_t hash) { return hashes_.at(next++) == hash; };
  for (std::size_t i = 0; i < documents.size(); ++i) {
    if (auto steps = walk({"", &documents[i]}, {}, matches))
      return Difference{i, *std::move(steps)};
  }
  return std::nullopt;
}

}  // namespace shm_injector::yaml
