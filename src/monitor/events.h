#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "cluster/kubelet_summary.h"
#include "monitor/monitor.h"

namespace shm_injector::monitor {

/// How full the volume is, and which annotation gives the next pod a larger one.
std::string event_message(const cluster::VolumeFigure& figure, const Policy& policy);

/// Writes one Warning Event for each volume that passes the threshold.
class EventWriter {
 public:
  struct Outcome {
    std::size_t written = 0;
    std::size_t failed = 0;
  };

  explicit EventWriter(const Options& options) : options_(options) {}

  /// What fails, or finds no time, is tried again with the next round's figures.
  Outcome warn_of(const std::vector<cluster::VolumeFigure>& volumes);

 private:
  const Options& options_;
  /// By the name of each Event that exists, when its volume was last seen.
  std::map<std::string, std::chrono::steady_clock::time_point> warned_;
};

}  // namespace shm_injector::monitor
