#pragma once

#include <expected>
#include <string>

#include "cluster/api_client.h"

namespace shm_injector::cluster {

/// How far the rollout of a Deployment has come. Pods that are being deleted are not counted.
struct ReplicaCounts {
  bool is_current = false;  ///< The controller has seen the latest spec.
  int old = 0;
  int available = 0;  ///< Counts both old and new pods.

  [[nodiscard]] bool only_new_ones_serve() const { return is_current && old == 0 && available > 0; }
};

/// Reads a Deployment in our own pod's namespace. The error says why it could not be read.
std::expected<ReplicaCounts, std::string> read_replica_counts(const ApiAccess& access,
                                                              const std::string& deployment);

}  // namespace shm_injector::cluster
