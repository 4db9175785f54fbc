#pragma once

#include <optional>
#include <string>

#include "cluster/kubelet_summary.h"
#include "cluster/snapshot.h"

namespace shm_injector::advice {

/// What is known of one container's /dev/shm. A figure is empty where it could not be seen.
struct ShmState {
  /// Whether /dev/shm is a memory volume, whose files outlast the container and count as its
  /// memory.
  bool is_memory_volume = false;
  /// Whether another container works with the same files, or an init container may have put some
  /// there.
  bool is_shared = false;
  std::string killed_sibling;  ///< Another container with this volume that was OOM-killed.
  std::optional<Bytes> size;
  std::optional<Bytes> used;
  std::optional<Bytes> left_over;  ///< The part of `used` that earlier runs wrote.
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> process_memory;  ///< Without the files in /dev/shm.
  cluster::History history;
  bool ran_out = false;  ///< A log shows that /dev/shm was too small, or may have been.
  /// A size that the program is known to need, and the argument that states it, if one does.
  cluster::StatedNeed need;

  /// Copies in the figures that the kubelet measured.
  void take(const cluster::VolumeFigure& figure);
};

/// The state as far as the pod's spec and status show it.
ShmState shm_state_of(const cluster::Pod& pod, const Container& container);

}  // namespace shm_injector::advice
