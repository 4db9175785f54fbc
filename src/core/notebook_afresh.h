#pragma once

#include <string_view>

#include "shm_injector/decision.h"

namespace shm_injector {

/// Decides for a Notebook that our change cannot restart. One that asks gets the change in its
/// spec. From any other we take back what we once wrote, and leave the rest to its Pod. `note` is
/// the one that its spec should have, if any.
Decision decide_afresh(const Workload& before, const Workload& after, std::string_view note,
                       const Rules& rules);

}  // namespace shm_injector
