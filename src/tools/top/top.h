#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/connection.h"
#include "tools/report/report.h"

/// `top`: how full the /dev/shm of each running pod is.
namespace shm_injector::top {

struct Query {
  cluster::Scope scope;
  std::string selector;
  bool exec = false;  ///< Run `df` in each pod, even if the kubelets could be asked.
  /// The time allowed for each call that a node answers. Zero leaves only kubectl's timeout.
  std::chrono::seconds node_timeout{15};
};

/// Throws if the pods cannot be listed, or if the namespace does not exist.
report::Report measure(cluster::Connection& connection, const Query& query);

}  // namespace shm_injector::top
