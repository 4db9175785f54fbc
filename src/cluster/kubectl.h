#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector {

/// The user's own kubectl, so that every kubeconfig and login plugin works as it does for them.
/// Calls throw if there is no kubectl to run.
struct Kubectl {
  std::string context;     ///< Empty for the current one.
  std::string kubeconfig;  ///< Empty for the default.

  /// The output of a call that we cannot do without. Make one of these first: kubectl's messages
  /// go straight to the user, as a login prompt must. Throws "kubectl could not `purpose`".
  [[nodiscard]] std::string require(const std::vector<std::string>& arguments,
                                    std::string_view purpose) const;

  /// The output of a call that may be refused, or else kubectl's complaint as one printable line.
  [[nodiscard]] std::expected<std::string, std::string> attempt(
      const std::vector<std::string>& arguments) const;

  /// How a command that we suggest must begin, to reach the same cluster from a shell.
  [[nodiscard]] std::string shell_prefix(std::string_view program = "kubectl") const;
};

/// `word` as a POSIX shell reads it back: in single quotes, if it needs them.
std::string shell_word(std::string_view word);

/// `text` as one segment of a URL's path, or one value in its query.
std::string url_escape(std::string_view text);

}  // namespace shm_injector
