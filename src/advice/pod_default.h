#pragma once

#include <string_view>

/// Kubeflow refuses a Pod that gets /dev/shm both from its Notebook and from a PodDefault.
namespace shm_injector::advice::pod_default {

/// In the words of Kubeflow's webhook.
inline constexpr std::string_view kRefusal = "has a conflict on mount path /dev/shm";

inline constexpr std::string_view kCure =
    "To keep the PodDefault's /dev/shm, remove the label shm-injector.io/workload and the "
    "annotation "
    "shm-injector.io/size from the Notebook, and any volume of your own there. Then stop and start "
    "it.";

}  // namespace shm_injector::advice::pod_default
