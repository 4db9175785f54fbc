#pragma once

#include <vector>

#include "cluster/kubectl.h"
#include "tools/top/targets.h"

/// The two ways to a figure. Each gives a row its usage, or the reason why that is unknown.
namespace shm_injector::top {

/// Asks the kubelet of each target's node once. False if the user may not do that.
bool ask_kubelets(const cluster::ApiAccess& access, std::vector<Target>& targets);

/// Runs `df` in each target that has no figure yet.
void run_df(const Kubectl& kubectl, std::vector<Target>& targets);

}  // namespace shm_injector::top
