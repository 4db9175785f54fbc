#pragma once

#include <optional>
#include <string_view>

#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// The type and text of an unquoted scalar by Kubernetes' rules, which are mostly YAML 1.1's: `on`
/// is true, `0644` is 420 and `1e3` is 1000. Returns nothing for `.inf` and `.nan`, which JSON
/// lacks.
std::optional<Node> resolve_plain(std::string_view written);

}  // namespace shm_injector::yaml
