#pragma once

#include <chrono>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/subprocess.h"

namespace shm_injector {

/// The user's own kubectl, so that every kubeconfig and login plugin works as it does for them.
/// Calls throw if there is no kubectl to run. Several threads may make calls at once.
struct Kubectl {
  std::string context;     ///< Empty for the current one.
  std::string kubeconfig;  ///< Empty for the default.
  /// For each call, or zero for no deadline. The first call may have to wait for a login.
  std::chrono::seconds timeout = std::chrono::minutes(2);

  struct ExecFailure {
    bool lacks_program = false;
    std::string cause;  ///< Printable.
  };

  /// Runs a program in a container, and gives its output.
  [[nodiscard]] std::expected<std::string, ExecFailure> exec(
      const std::string& namespace_name, const std::string& pod, const std::string& container,
      const std::vector<std::string>& program) const;

  /// Only kubectl knows it, since it may come from a service account. Throws if it does not say.
  [[nodiscard]] std::string current_namespace() const;

  /// Returns once `kubectl proxy` listens on this Unix socket.
  [[nodiscard]] std::unique_ptr<BackgroundProcess> start_proxy(const std::string& socket) const;

  /// `timeout`, with a week in place of no deadline.
  [[nodiscard]] std::chrono::seconds deadline() const;

  /// How a command that we suggest must begin, to reach the same cluster from a shell.
  [[nodiscard]] std::string shell_prefix(std::string_view program = "kubectl") const;
};

/// `word` as a POSIX shell reads it back: in single quotes, if it needs them.
std::string shell_word(std::string_view word);

}  // namespace shm_injector
