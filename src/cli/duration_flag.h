#pragma once

#include <CLI/CLI.hpp>
#include <chrono>
#include <string>

namespace shm_injector::cli {

/// Adds a flag that takes a duration such as "90s", "10m", "1h30m" or "30d". The present value of
/// `target` is the default.
CLI::Option* add_duration_flag(CLI::App& command, const std::string& name,
                               std::chrono::seconds& target, const std::string& description);

}  // namespace shm_injector::cli
