#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// A hash of each value in some documents. It takes a fifteenth of their memory, so that a file
/// can be compared with its edited form without holding both. The order of keys does not count.
class Fingerprint {
 public:
  /// For a map, a field that is set in it. For a list, one whose value is appended to it.
  using Changes = std::unordered_map<const Node*, const Field*>;

  /// Of the documents as they would be after the changes.
  Fingerprint(const std::vector<Node>& documents, const Changes& changes);

  struct Difference {
    std::size_t document = 0;
    std::vector<std::string> steps;  ///< The keys and indexes that lead to the value.
  };

  /// There must be as many documents as this was made from.
  [[nodiscard]] std::optional<Difference> first_difference(
      const std::vector<Node>& documents) const;

 private:
  std::vector<std::size_t> hashes_;
};

}  // namespace shm_injector::yaml
