#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>

namespace shm_injector::cli {

enum class ExitCode : std::uint8_t { kFine = 0, kFound = 1, kBadInput = 2, kCouldNotTell = 3 };

/// Runs a command once its flags are parsed. An exception is printed, and exits with kBadInput, or
/// with kCouldNotTell if it is an ApiError.
using Run = std::function<ExitCode()>;

// Each declares a command's description, flags and example on `command`.
Run define_serve(CLI::App& command);
Run define_inject(CLI::App& command);
Run define_explain(CLI::App& command);
Run define_check(CLI::App& command);
Run define_audit(CLI::App& command);
Run define_doctor(CLI::App& command);
Run define_top(CLI::App& command);
Run define_monitor(CLI::App& command);
Run define_await_rollout(CLI::App& command);
Run define_preflight(CLI::App& command);

}  // namespace shm_injector::cli
