#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shm_injector {

enum class ErrorStream : std::uint8_t { kCaptured, kShown };

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 and the number of the signal that ended it.
  std::string output;
  std::string errors;  ///< Empty if they were shown.
};

/// Runs a program from PATH to its end. No shell is involved, so each argument arrives as it is.
/// It shares our standard input. Throws std::system_error if it cannot be started.
ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors);

}  // namespace shm_injector
