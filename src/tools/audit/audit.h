#pragma once

#include <optional>

#include "cluster/kubectl.h"
#include "cluster/snapshot.h"
#include "tools/report/report.h"

/// Which running pods are at risk? docs/findings.md describes the report.
namespace shm_injector::audit {

/// Judges every pod at its namespace's level or at `least_level`, whichever is higher. `preview`,
/// if set, replaces the installed configuration. `kubectl` is only used to word the suggested
/// commands.
report::Report judge(cluster::Snapshot snapshot, const std::optional<Policy>& preview = {},
                     const Kubectl& kubectl = {}, Level least_level = Level::kTrue);

}  // namespace shm_injector::audit
