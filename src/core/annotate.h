#pragma once

#include <string_view>

#include "shm_injector/decision.h"

namespace shm_injector {

/// The value of `keys::kManifestSize` while no size is waiting.
inline constexpr std::string_view kUnknownSize = "unknown";

/// Adds to `changes` those of `wanted` that differ from the workload's, and only if they all fit:
/// one byte past Kubernetes' limit on annotations would get the whole object refused.
void annotate(const Workload& workload, StringMap wanted, Changes& changes);

/// Whether our annotations may have been left out for that reason.
bool lacks_room_for_annotations(const Workload& workload);

}  // namespace shm_injector
