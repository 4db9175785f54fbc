#pragma once

#include <CLI/CLI.hpp>

#include "cli/duration_flag.h"
#include "cluster/connection.h"
#include "cluster/kubectl.h"

namespace shm_injector::cli {

inline void add_cluster_flags(CLI::App& command, Kubectl& kubectl) {
  command.add_option("--context", kubectl.context, "Passed on to kubectl")->type_name("NAME");
  command.add_option("--kubeconfig", kubectl.kubeconfig, "Passed on to kubectl")->type_name("FILE");
  add_duration_flag(command, "--timeout", kubectl.timeout,
                    "How long each call to the cluster may take, with any login; 0 is no limit");
}

/// Refuses an empty value, so that an unset shell variable does not silently change what a command
/// does.
inline std::string must_not_be_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

inline void add_scope_flags(CLI::App& command, cluster::Scope& scope) {
  auto* one = command
                  .add_option("-n,--namespace", scope.namespace_name,
                              "The namespace; the default is kubectl's current one")
                  ->type_name("NAME")
                  ->check(must_not_be_empty);
  command.add_flag("-A,--all-namespaces", scope.all_namespaces, "Take every namespace")
      ->excludes(one);
}

}  // namespace shm_injector::cli
