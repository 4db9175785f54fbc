#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <vector>

#include "formats/yaml/yaml_reader.h"

namespace shm_injector::yaml {

struct Patch {
  std::size_t document = 0;
  std::string operations;  ///< A JSON patch as text, which takes far less memory than its tree.
};

/// The file's text, in UTF-8, with the patches applied and every other byte kept.
/// Each operation must be an "add" that sets a key of an existing map or appends ("-") to an
/// existing list, and no two may append to the same list.
///
/// The result is read back and compared with the patched JSON. Where an alias makes them differ,
/// because a value is shared with one that must not change, the error gives the alias's line.
std::expected<std::string, Error> apply_patches(const File& file, std::vector<Patch> patches);

}  // namespace shm_injector::yaml
