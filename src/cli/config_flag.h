#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "shm_injector/policy.h"

namespace shm_injector::cli {

void add_config_flag(CLI::App& command, std::string& path);

/// Returns the defaults if `path` is empty. Throws an error that gives the file, the line and the
/// cause.
Policy load_policy(const std::string& path);

}  // namespace shm_injector::cli
