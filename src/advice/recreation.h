#pragma once

#include <string>

#include "cluster/kubectl.h"
#include "cluster/snapshot.h"

namespace shm_injector::advice {

/// How a person changes a pod, and gets a new one. The defaults suit any pod.
struct Recreation {
  std::string how = "Create the pod again.";     ///< Whole sentences.
  std::string edit = "the pod or its template";  ///< Where the pod's spec is written.
  /// These two are empty unless the pod's owner rolls out new pods safely. The caller appends the
  /// patch to `patch_command`.
  std::string restart_command;
  std::string patch_command;
};

Recreation recreation_of(const cluster::Pod& pod, const cluster::Snapshot& snapshot,
                         const Kubectl& kubectl);

}  // namespace shm_injector::advice
