#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/doctor/observation.h"

/// A probe changes nothing, and prints lines such as "open-files 1024 4096".
namespace shm_injector::doctor {

/// A script for `sh -c` that probes a container from inside. It runs in any POSIX shell, and skips
/// any figure that needs a program that the image lacks. Its one argument is the process whose
/// open-file limit to read: a number, or "self".
std::string_view probe_script();

/// Probes the place where this process runs, without a shell, and returns lines like the script's.
/// Paths are looked up under `root`.
std::string probe_here(const std::filesystem::path& root = "/");

/// Adds what a probe printed to `seen`. Lines that it does not understand are ignored.
void read_probe_output(std::string_view output, Observation& seen);

/// Detects the platform that this process runs on, from the files and variables that platforms
/// leave. It returns two platforms if they look alike from inside, and none if it cannot tell.
std::vector<Platform> detect_platforms(const std::filesystem::path& root,
                                       const std::function<bool(const char*)>& has_variable);

}  // namespace shm_injector::doctor
