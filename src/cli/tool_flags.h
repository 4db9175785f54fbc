#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "cluster/connection.h"
#include "shm_injector/policy.h"

namespace shm_injector::cli {

/// The flags that several tools share. Each tool adds only the flags that it takes.
struct ToolFlags {
  Kubectl kubectl;
  cluster::Scope scope;
  Level level = Level::kTrue;
  std::string config;
  std::string output;
  std::string input;

  /// Adds --context, --kubeconfig, --timeout, and -o, which takes `format` or "json".
  void add_cluster_and_output(CLI::App& command, const std::string& format);
  /// Adds -n and -A.
  void add_scope(CLI::App& command);
  /// Adds --auto, --all and --config.
  void add_rules(CLI::App& command);
  /// Adds `flag FILE`, and a lone "-" as short for `flag -`.
  void add_input(CLI::App& command, const std::string& flag, const std::string& description);

  /// The configuration that --config names, if it was given.
  [[nodiscard]] std::optional<Policy> preview() const;
};

/// Refuses an empty value, so that an unset shell variable does not silently change what a command
/// does.
std::string must_not_be_empty(const std::string& value);

}  // namespace shm_injector::cli
