#pragma once

#include <string>
#include <vector>

#include "formats/json/json_view.h"
#include "shm_injector/workload.h"
#include "tools/top/top_report.h"

namespace shm_injector::top {

/// A row, with what it takes to fill it in.
struct Target {
  Row row;
  std::string uid;  ///< As the kubelet knows it.
  Workload workload;
  /// The running containers that see this /dev/shm, with the main one first.
  std::vector<std::string> containers;
};

/// One for each memory volume that the pod mounts at /dev/shm, and one for the runtime's default
/// if the main container has that. Throws ShapeError.
std::vector<Target> targets_in(JsonView pod);

}  // namespace shm_injector::top
