#pragma once

#include "formats/config/setting.h"
#include "shm_injector/label_selector.h"

namespace shm_injector {

/// Reads matchLabels and matchExpressions by Kubernetes' rules, but refuses an empty selector:
/// that would match every pod, which `match.all` says more plainly.
LabelSelector read_selector(const Setting& setting);

}  // namespace shm_injector
