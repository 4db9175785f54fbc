#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "cluster/connection.h"
#include "shm_injector/policy.h"

namespace shm_injector::cli {

/// The flags that several tools share. Each declares those that it has.
struct ToolFlags {
  Kubectl kubectl;
  cluster::Scope scope;
  Level level = Level::kTrue;
  std::string config;
  std::string output;
  std::string input;

  /// --context, --kubeconfig and --timeout, and -o with this format or "json".
  void add_cluster_and_output(CLI::App& command, const std::string& format);
  /// -n and -A.
  void add_scope(CLI::App& command);
  /// --auto, --all and --config.
  void add_rules(CLI::App& command);
  /// `flag FILE`, and a lone "-" as short for `flag -`.
  void add_input(CLI::App& command, const std::string& flag, const std::string& description);

  /// The configuration that --config names, if it was given.
  [[nodiscard]] std::optional<Policy> preview() const;
};

/// So that an unset shell variable does not silently change what a command does.
std::string must_not_be_empty(const std::string& value);

}  // namespace shm_injector::cli
