#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>

namespace shm_injector::cli {

enum class ExitCode : std::uint8_t { kFine = 0, kFound = 1, kBadInput = 2, kCouldNotTell = 3 };

/// Runs a command once its flags are parsed. An exception is printed, and exits with kBadInput, or
/// with kCouldNotTell if it is an ApiError.
using RunCommand = std::function<ExitCode()>;

// Each function declares a command's description, flags and example on `command`.
RunCommand define_serve(CLI::App& command);
RunCommand define_inject(CLI::App& command);
RunCommand define_explain(CLI::App& command);
RunCommand define_check(CLI::App& command);
RunCommand define_audit(CLI::App& command);
RunCommand define_doctor(CLI::App& command);
RunCommand define_top(CLI::App& command);
RunCommand define_monitor(CLI::App& command);
RunCommand define_await_rollout(CLI::App& command);
RunCommand define_preflight(CLI::App& command);

}  // namespace shm_injector::cli
