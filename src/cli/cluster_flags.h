#pragma once

#include <CLI/CLI.hpp>

#include "cluster/kubectl.h"

namespace shm_injector::cli {

inline void add_cluster_flags(CLI::App& command, Kubectl& kubectl) {
  command.add_option("--context", kubectl.context, "Passed on to kubectl")->type_name("NAME");
  command.add_option("--kubeconfig", kubectl.kubeconfig, "Passed on to kubectl")->type_name("FILE");
}

/// An unset shell variable must not quietly turn a command into another one.
inline std::string must_not_be_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

}  // namespace shm_injector::cli
