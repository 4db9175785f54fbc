#pragma once

#include <string>
#include <vector>

#include "advice/reach.h"
#include "formats/json/json_view.h"
#include "tools/top/top_report.h"

namespace shm_injector::top {

/// A row, with what it takes to fill it in.
struct Target {
  Row row;
  std::string uid;  ///< As the kubelet knows it.
  cluster::Pod pod;
  std::size_t container = 0;  ///< The index of the first that sees this /dev/shm.
  advice::Situation situation;
  /// The running containers that see this /dev/shm, with the main one first.
  std::vector<std::string> containers;

  /// Whether the pod runs in a sandbox with a /dev/shm of its own, which no figure describes.
  [[nodiscard]] bool is_sandboxed() const;
};

/// Gives the target's row its assessment and its advice.
void advise(Target& target, const advice::Webhooks& webhooks, const Kubectl& kubectl);

/// One for each memory volume that the pod mounts at /dev/shm, and one for the runtime's default
/// if the main container has that. `read` is what `read_pod` made of `pod`.
std::vector<Target> targets_in(JsonView pod, const cluster::Pod& read, const Rules& rules);

}  // namespace shm_injector::top
