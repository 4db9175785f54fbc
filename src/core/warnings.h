#pragma once

#include <string>
#include <vector>

#include "shm_injector/decision.h"
#include "shm_injector/sizing.h"

/// The warnings for a workload's author. Kubernetes asks that each stay near 120 characters.
namespace shm_injector::warnings {

/// Warns of a size that is at or over the memory limit, or is not page-aligned.
void about_size(const Workload& workload, const Container& main, const Volume& volume,
                const Rules& rules, std::vector<std::string>& warnings);

/// Warns that a bare Pod's manifest cannot be applied again once we have replaced its sizeLimit.
void about_applying_again(const Workload& workload, const Volume& volume, Bytes new_size,
                          std::vector<std::string>& warnings);

void about_read_only_mounts(const Workload& workload, std::vector<std::string>& warnings);

/// Warns of a size annotation that cannot be used, and says what `decision` used instead.
void about_unusable_annotation(const Sizing& sizing, Decision& decision);

}  // namespace shm_injector::warnings
