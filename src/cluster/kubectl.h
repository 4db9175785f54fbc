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
  std::string context;     ///< Empty for the current context.
  std::string kubeconfig;  ///< Empty for the default.
  /// The time allowed for each call, or zero for no limit. The first call may wait for a login.
  std::chrono::seconds timeout = std::chrono::minutes(2);

  struct ExecFailure {
    bool lacks_program = false;
    std::string cause;  ///< Safe to print.
  };

  /// Runs a program in a container, and gives its output.
  [[nodiscard]] std::expected<std::string, ExecFailure> exec(
      const std::string& namespace_name, const std::string& pod, const std::string& container,
      const std::vector<std::string>& program) const;

  /// Asks kubectl, since the namespace may come from a service account. Throws if kubectl names
  /// none.
  [[nodiscard]] std::string current_namespace() const;

  /// Returns once `kubectl proxy` listens on this Unix socket.
  [[nodiscard]] std::unique_ptr<BackgroundProcess> start_proxy(const std::string& socket) const;

  /// Returns `timeout`, or a week if `timeout` is zero.
  [[nodiscard]] std::chrono::seconds deadline() const;

  /// The start of a shell command that we suggest, with the flags that select the same cluster.
  [[nodiscard]] std::string shell_prefix(std::string_view program = "kubectl") const;
};

/// Quotes `word` for a POSIX shell, if it needs quoting.
std::string shell_word(std::string_view word);

}  // namespace shm_injector
