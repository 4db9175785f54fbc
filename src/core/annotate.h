#pragma once

#include <string_view>

#include "shm_injector/decision.h"

namespace shm_injector {

/// The value of `keys::kManifestSize` while no size is waiting for the notebook's next stop.
inline constexpr std::string_view kUnknownSize = "unknown";

/// Adds to `changes` the `wanted` annotations that differ from the workload's, but only if they all
/// fit: one byte past Kubernetes' limit on annotations would get the whole object refused.
void annotate(const Workload& workload, StringMap wanted, Changes& changes);

/// Whether the workload is so near that limit that our annotations may have been left out.
bool lacks_room_for_annotations(const Workload& workload);

}  // namespace shm_injector
