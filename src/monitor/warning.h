#pragma once

#include <string>

#include "cluster/kubelet_summary.h"
#include "cluster/snapshot.h"
#include "monitor/monitor.h"

namespace shm_injector::monitor {

/// What a pod is told of one volume. Each reason has an Event of its own.
struct Warning {
  std::string reason;  ///< In CamelCase, as Kubernetes writes them.
  std::string message;
};

bool needs_warning(const cluster::VolumeFigure& figure, const Options& options);

/// Call this only if `needs_warning` is true for the volume.
Warning warning_for(const cluster::VolumeFigure& figure, const cluster::LimitRanges& ranges,
                    const Options& options);

}  // namespace shm_injector::monitor
