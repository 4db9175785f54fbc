#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace shm_injector::cli {

/// Declares `-o`, which takes "json" or the format that `output` holds by default.
inline void add_output_flag(CLI::App& command, std::string& output) {
  command.add_option("-o,--output", output, "Output format")
      ->option_text(output + "|json")
      ->check(CLI::IsMember({output, std::string("json")}));
}

}  // namespace shm_injector::cli
