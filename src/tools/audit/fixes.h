#pragma once

#include "cluster/kubectl.h"
#include "shm_injector/workload.h"
#include "tools/audit/audit_report.h"

namespace shm_injector::audit {

/// What cures a finding. `workload` is the pod that its risk was found in.
Fix suggest_fix(const Finding& finding, const Workload& workload, const Kubectl& kubectl);

}  // namespace shm_injector::audit
