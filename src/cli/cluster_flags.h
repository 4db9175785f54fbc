#pragma once

#include <CLI/CLI.hpp>

#include "cli/duration_flag.h"
#include "cluster/kubectl.h"

namespace shm_injector::cli {

inline void add_cluster_flags(CLI::App& command, Kubectl& kubectl) {
  command.add_option("--context", kubectl.context, "Passed on to kubectl")->type_name("NAME");
  command.add_option("--kubeconfig", kubectl.kubeconfig, "Passed on to kubectl")->type_name("FILE");
  kubectl.timeout_flag = "--timeout";
  add_duration_flag(command, kubectl.timeout_flag, kubectl.timeout,
                    "How long each call of kubectl may take, with any login; 0 is no limit");
}

/// Refuses an empty value, so that an unset shell variable does not silently change what a command
/// does.
inline std::string must_not_be_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

}  // namespace shm_injector::cli
