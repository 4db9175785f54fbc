#pragma once

#include <cstdint>
#include <string>

#include "cluster/kubectl.h"
#include "cluster/snapshot.h"

namespace shm_injector::cluster {

struct Scope {
  std::string namespace_name;  ///< Empty for kubectl's current one.
  bool all_namespaces = false;
  bool read_release = true;  ///< A preview needs only the pods.
};

/// Reads a cluster through `kubectl get` alone. It throws if it cannot list the pods. Anything else
/// that is refused becomes a caveat.
Snapshot read_cluster(const Kubectl& kubectl, const Scope& scope);

/// A namespace in which a pod was seen a moment ago may be gone by now, and that is no error.
enum class IfMissing : std::uint8_t { kCaveat, kThrow };

/// Reads only the webhook, and a namespace with its LimitRanges. An empty name means every
/// namespace. What is refused becomes a caveat.
Snapshot read_installation(const Kubectl& kubectl, const std::string& namespace_name,
                           IfMissing if_missing = IfMissing::kCaveat);

/// Only a pod that `mps::could_serve` needs them. A refusal becomes a caveat.
void read_mps_nodes(const Kubectl& kubectl, Snapshot& snapshot);

/// Adds the owner of one pod, if that is of a kind with a pod template.
void read_owner(const Kubectl& kubectl, const Pod& pod, Snapshot& snapshot);

}  // namespace shm_injector::cluster
