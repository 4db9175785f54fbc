#pragma once

#include <optional>
#include <string>

#include "shm_injector/policy.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// What a container gets with no volume.
inline constexpr Bytes kRuntimeDefaultSize = 64 * kMi;

struct Sizing {
  Bytes size = 0;  ///< Whole MiB. Zero if the limit leaves no room.
  bool from_annotation = false;
  std::string sentence;
  /// Set if the size annotation was lowered.
  std::optional<std::string> warning;
  /// What is wrong with the size annotation, if it cannot be used and so counts as absent.
  std::optional<std::string> annotation_fault;
};

/// The size for a volume of ours: from the annotation, or else from the main container's memory.
Sizing work_out_size(const Workload& workload, const Container& main, const Rules& rules);

/// The most that a volume may hold and still let a container with this limit restart, in whole MiB.
Bytes size_ceiling(Bytes memory_limit);

/// Whether filling a volume of this size brings the OOM killer before it brings an error.
constexpr bool reaches_limit(Bytes size, std::optional<Bytes> memory_limit) {
  return memory_limit && size >= *memory_limit;
}

/// Whether the size is a whole number of pages. A full volume that is not gets its pod evicted.
bool is_page_aligned(Bytes size);

/// `the 8Gi memory limit of container "train"`. The container must have a limit.
std::string describe_limit(const Workload& workload, const Container& container);

}  // namespace shm_injector
