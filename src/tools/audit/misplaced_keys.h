#pragma once

#include <vector>

#include "tools/audit/audit_report.h"

namespace shm_injector::audit {

/// A note for each of our labels and annotations that stands where it does nothing.
std::vector<Finding> find_misplaced_keys(const Snapshot& snapshot);

/// The same for one pod: a label that should be an annotation, or the other way round.
std::vector<Risk> find_misplaced_keys(const Pod& pod);

}  // namespace shm_injector::audit
