#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector {

enum class ErrorStream : std::uint8_t { kCaptured, kShown };

struct ProcessOptions {
  std::optional<std::string_view> input;    ///< Without it, the program shares our standard input.
  std::chrono::milliseconds timeout{0};     ///< Zero for none.
  std::size_t max_output_bytes = SIZE_MAX;  ///< For both streams together.
};

struct ProcessResult {
  enum class Ending : std::uint8_t { kExited, kTimedOut, kTooMuchOutput };

  Ending end = Ending::kExited;
  int status = 128 + 9;  ///< The exit status, or 128 plus the number of the fatal signal.
  std::string output;
  std::string errors;  ///< Empty with ErrorStream::kShown.
};

/// Runs a program from PATH. No shell is involved, so each argument arrives as it is. If it passes
/// a limit, it is killed with its descendants, and it dies if we do. Several threads may call this
/// at once. Throws std::system_error if the program cannot be started.
ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors,
                          const ProcessOptions& options = {});

/// A program that runs until this object is destroyed. It shares our standard input and error.
class BackgroundProcess {
 public:
  /// Returns once the program has printed something. Throws if it ends first, or takes too long.
  BackgroundProcess(const std::vector<std::string>& command, std::chrono::milliseconds timeout);
  ~BackgroundProcess();

 private:
  struct Handle;
  std::unique_ptr<Handle> process_;
};

}  // namespace shm_injector
