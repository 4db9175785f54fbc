#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>

#include "shm_injector/policy.h"

namespace shm_injector::cli {

/// Declares --auto and --all, each of which raises `level`.
inline void add_level_flags(CLI::App& command, Level& level) {
  command.add_flag_callback(
      "--auto", [&level] { level = std::max(level, Level::kAuto); },
      "Judge at the level auto, where ML platforms, accelerators and ML images count as ML too");
  command.add_flag_callback(
      "--all", [&level] { level = Level::kAll; },
      "Judge at the level all: every workload is ML, unless it opts out");
}

}  // namespace shm_injector::cli
