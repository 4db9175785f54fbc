#pragma once

#include "shm_injector/decision.h"

/// An update that would not restart a notebook without us must never restart it with us. A manifest
/// knows nothing of our changes, so whatever it would undo in a running notebook is put back.
namespace shm_injector {

/// Adds to `decision` the changes that put back our volume, its mounts, its size, our note and our
/// annotations. `after` must have a container.
void restore(const Workload& before, const Workload& after, const Rules& rules, Decision& decision);

/// The warning that `what` cannot change in a running notebook.
std::string waits_for_a_stop(std::string_view what);

/// The volume that we added or may have sized, or null.
const Volume* find_managed_volume(const Workload& notebook, const Rules& rules);

/// The notebook's `applied` and `reason` annotations. The map is empty if it has no `applied`.
StringMap record_of(const Workload& notebook);

}  // namespace shm_injector
