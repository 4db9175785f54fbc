#pragma once

#include <optional>
#include <string>

#include "cluster/snapshot.h"

namespace shm_injector::audit {

/// What a person does by hand to change a pod, where no command of ours would be safe.
struct ByHand {
  std::string renew;  ///< How to get new pods, as whole sentences.
  std::string edit;   ///< Where their spec is written, such as "the Job's manifest".
};

/// That of the pod's owner, or null if the owner was not read.
const cluster::Rollout* find_rollout(const cluster::Pod& pod, const cluster::Snapshot& snapshot);

/// Nothing if the pod's owner rolls out new pods safely when it is restarted or patched.
std::optional<ByHand> find_way_by_hand(const cluster::Pod& pod, const cluster::Snapshot& snapshot);

}  // namespace shm_injector::audit
