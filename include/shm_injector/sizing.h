#pragma once

#include <optional>
#include <string>

#include "shm_injector/policy.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// The size of /dev/shm in a container that mounts no volume there.
inline constexpr Bytes kRuntimeDefaultSize = 64 * kMi;

struct Sizing {
  Bytes size = 0;  ///< Whole MiB. Zero if the limit leaves no room.
  bool from_annotation = false;
  bool is_held = false;  ///< The size was lowered to keep joblib on disk.
  std::string sentence;
  /// Set if the size annotation was lowered.
  std::optional<std::string> warning;
  /// What is wrong with the size annotation, if it cannot be used and so counts as absent.
  std::optional<std::string> annotation_fault;
  std::optional<Bytes> requested;  ///< What an annotation asked for, before any lowering.
};

/// The size for a volume of ours: from our annotation, or CRI-O's, or the main container's memory.
Sizing work_out_size(const Workload& workload, const Container& main, const Rules& rules);

/// The most that a volume may hold and still let a container with this limit restart, in whole MiB.
Bytes size_ceiling(Bytes memory_limit);

/// The least memory limit, in whole MiB, whose `size_ceiling` is at least this size.
Bytes limit_with_room_for(Bytes size);

/// A helper that mounts the volume and has a memory limit of its own, or null. What that helper
/// writes does not count against the main container's limit.
const Container* find_helper_that_pays(const Workload& workload, const Container& main,
                                       const Volume& volume, const Rules& rules);

/// Whether an author's volume should stay under the `size_ceiling` of the main container's limit.
bool needs_ceiling(const Workload& workload, const Container& main, const Volume& volume,
                   const Rules& rules);

/// Whether filling a volume of this size triggers the OOM killer before a write fails.
constexpr bool reaches_limit(Bytes size, std::optional<Bytes> memory_limit) {
  return memory_limit && size >= *memory_limit;
}

/// Whether a platform sized the volume at the memory limit, and is known to stay well inside it.
bool is_safe_at_limit(const Workload& workload, const Container& main, const Volume& volume);

/// Whether a size that someone chose is a quarter or less of the one that we would give.
constexpr bool is_far_below(Bytes size, Bytes ours) { return size <= ours / 4; }

/// Whether the size is a whole number of pages. If it is not, filling the volume gets the pod
/// evicted.
bool is_page_aligned(Bytes size);

/// Words such as `the 8Gi memory limit of container "train"`. The container must have a limit.
std::string describe_limit(const Workload& workload, const Container& container);

}  // namespace shm_injector
