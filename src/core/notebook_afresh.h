#pragma once

#include <string_view>

#include "shm_injector/decision.h"

namespace shm_injector {

/// Decides for a Notebook where our change causes no extra restart. A Notebook that asks for our
/// volume gets the change in its spec. From any other Notebook we remove our earlier changes, and
/// leave the change to its Pod. `note` names the note that the spec should have (see
/// notebook_keys.h), or is empty.
Decision decide_afresh(const Workload& before, const Workload& after, std::string_view note,
                       const Rules& rules);

}  // namespace shm_injector
