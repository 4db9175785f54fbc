#pragma once

#include <optional>
#include <string_view>

#include "formats/yaml/yaml_tree.h"
#include "tools/manifests/pod_templates.h"

namespace shm_injector {

/// Whether `written` equals `kind`, ignoring letter case and a plural "s".
bool stands_for_kind(std::string_view written, std::string_view kind);

/// Returns an error if the object seems meant to be of a known kind, but its kind or apiVersion is
/// so written that no API server would accept it.
std::optional<yaml::Error> find_misspelt_kind(const ManifestObject& object);

}  // namespace shm_injector
