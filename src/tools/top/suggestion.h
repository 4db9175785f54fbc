#pragma once

#include "cluster/release.h"
#include "tools/top/targets.h"

namespace shm_injector::top {

/// Gives a nearly full target a larger size, and says how it gets that.
void suggest_size(Target& target, const cluster::Standing& standing);

}  // namespace shm_injector::top
