#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/yaml/yaml_tree.h"

/// Hashes of values, with which a file is compared with its edited form without a second tree.
namespace shm_injector::yaml {

/// For a map, the fields that are set in it. For a list, one field whose value is appended to it.
using Changes = std::unordered_multimap<const Node*, const Field*>;

/// A hash of the value as it would be after the changes. The order of keys does not count.
std::size_t digest_of(const Node& node, const Changes& changes = {});

/// Frees the contents of a collection, and keeps only what `digest_of` needs.
void reduce_to_digest(Node& node);

/// The keys and indexes that lead to the deepest value of `before` that is not, after the changes,
/// the same as in `after`.
std::vector<std::string> steps_to_difference(const Node& before, const Changes& changes,
                                             const Node& after);

}  // namespace shm_injector::yaml
