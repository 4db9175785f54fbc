#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/yaml/yaml_tree.h"

/// A digest is a hash of a value. Digests let us compare a file with its edited form without
/// building a second tree.
namespace shm_injector::yaml {

/// The planned changes to each collection. A map has the fields to set in it. A list has one field,
/// whose value is to be appended.
using Changes = std::unordered_multimap<const Node*, const Field*>;

/// A hash of the value as it would be after the changes. The order of keys does not count.
std::size_t digest_of(const Node& node, const Changes& changes = {});

/// Frees the contents of a collection, and keeps only what `digest_of` needs.
void reduce_to_digest(Node& node);

/// The keys and indexes that lead to the deepest value in which `before`, with the changes made,
/// differs from `after`.
std::vector<std::string> steps_to_difference(const Node& before, const Changes& changes,
                                             const Node& after);

}  // namespace shm_injector::yaml
