#pragma once

#include <utility>
#include <vector>

#include "tools/audit/risks.h"

namespace shm_injector::audit {

/// A note for each of our labels and annotations that stands where it does nothing.
std::vector<std::pair<report::WorkloadName, Risk>> find_misplaced_keys(
    const cluster::Snapshot& snapshot);

/// The same notes for the labels and annotations of one pod.
std::vector<Risk> find_misplaced_keys(const Pod& pod);

}  // namespace shm_injector::audit
