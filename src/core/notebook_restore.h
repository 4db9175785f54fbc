#pragma once

#include "shm_injector/decision.h"

/// An update that would not restart a notebook without us must never restart it with us. A manifest
/// knows nothing of our changes, so whatever it would undo in a running notebook is put back.
namespace shm_injector {

/// Adds to `decision` what puts back our volume, its mounts, its size and our annotations.
void restore(const Workload& before, const Workload& after, const Container& main,
             const Rules& rules, Decision& decision);

/// The volume that we added or may have sized, or null.
const Volume* find_managed_volume(const Workload& notebook, const Rules& rules);

/// Our volume if an update has dropped all its mounts and not the list of volumes, or null.
const Volume* find_unmounted_volume(const Workload& notebook);

/// Whether the notebook's manifest may hold a sizeLimit other than the one that it has. An update
/// with another size is then no sign that its author wants a change.
bool may_differ_from_manifest(const Workload& notebook);

/// `applied` and `reason`, as far as the notebook has them.
StringMap record_of(const Workload& notebook);

}  // namespace shm_injector
