#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "shm_injector/policy.h"

namespace shm_injector {

/// Reads the configuration file, in YAML or JSON; docs/configuration.md describes it. A key that is
/// missing or null keeps its default. The error is one line of printable ASCII: "line 3: cause".
std::expected<Policy, std::string> parse_config(std::string_view text);

}  // namespace shm_injector
