#pragma once

#include <string_view>

#include "advice/step.h"

/// Kubeflow refuses a Pod that gets /dev/shm both from its Notebook and from a PodDefault.
namespace shm_injector::advice {

inline constexpr Remedy kKeepOneVolume{
    "keep-one-volume",
    "To keep the PodDefault's /dev/shm, remove shm-injector.io/workload and shm-injector.io/size "
    "from the Notebook's labels and annotations, and any volume of your own there. Then stop and "
    "start it."};

}  // namespace shm_injector::advice
