#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "formats/json/json_view.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// These limits are far past what a node can run. They bound the memory of a Workload and the size
/// of its patch.
inline constexpr std::size_t kMaxContainers = 2'000;
inline constexpr std::size_t kMaxEntries = 50'000;

/// Reads a pod spec and the metadata that goes with it; either may be absent. The error names the
/// field that has the wrong type, is not a quantity, or is past the limits above.
std::expected<Workload, std::string> read_workload(WorkloadKind kind, JsonView metadata,
                                                   JsonView pod_spec);

/// Reads a whole Pod or Notebook.
std::expected<Workload, std::string> read_object(WorkloadKind kind, JsonView object);

}  // namespace shm_injector
