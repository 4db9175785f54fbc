#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tools/doctor/diagnosis.h"
#include "tools/doctor/observation.h"

namespace shm_injector::doctor {

/// Examines where this process runs, and changes nothing. Paths are looked up under `root`.
Observation observe_here(const std::filesystem::path& root = "/");

/// Where this process runs, from the files and variables that platforms leave. It gives two where
/// they look alike from inside, and none if it cannot tell.
std::vector<Platform> detect_platforms(const std::filesystem::path& root,
                                       const std::function<bool(const char*)>& has_variable);

}  // namespace shm_injector::doctor
