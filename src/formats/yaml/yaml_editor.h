#pragma once

#include <expected>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "formats/yaml/yaml_reader.h"

namespace shm_injector::yaml {

/// The file's text, in UTF-8, with a JSON patch applied to each document and every other byte kept.
/// Each operation must be an "add" that sets a key of an existing map or appends ("-") to an
/// existing list, and no two may add to the same one.
///
/// The result is read back and compared with the patched JSON. Where an alias makes them differ,
/// because a value is shared with one that must not change, the error gives the alias's line.
std::expected<std::string, Error> apply_patches(const File& file,
                                                const std::vector<nlohmann::json>& patches);

}  // namespace shm_injector::yaml
