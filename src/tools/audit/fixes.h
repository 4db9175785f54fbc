#pragma once

#include "cluster/kubectl.h"
#include "tools/audit/audit_report.h"

namespace shm_injector::audit {

/// What cures a finding. `pod` is one of those that its risk was found in. A command that touches
/// pods is given only where a controller is known to replace them; all else is said in words.
Fix suggest_fix(const Finding& finding, const Pod& pod, const Snapshot& snapshot,
                const Kubectl& kubectl);

}  // namespace shm_injector::audit
