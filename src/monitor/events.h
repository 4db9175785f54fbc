#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cluster/api_client.h"
#include "cluster/kubelet_summary.h"
#include "monitor/monitor.h"
#include "monitor/warning.h"

namespace shm_injector::monitor {

/// Keeps a Warning Event alive and current for as long as a volume needs one.
class EventWriter {
 public:
  struct Outcome {
    std::size_t written = 0;
    std::size_t failed = 0;
  };

  explicit EventWriter(const Options& options) : options_(options) {}

  /// An Event that fails, or for which no time is left, is tried again with the next round's
  /// figures.
  Outcome warn_of(const std::vector<cluster::VolumeFigure>& volumes);

 private:
  /// What we know of one Event.
  struct Record {
    std::string message;     ///< Empty unless the last write succeeded.
    std::int64_t count = 0;  ///< Zero until we know that the Event exists.
    std::string first_written;
    cluster::Backoff::Clock::time_point attempted;
  };

  struct DueEvent {
    std::string name;
    const cluster::VolumeFigure* figure;
    Warning warning;
    Record* record;
  };

  /// The Events to write, with those that have waited longest first. Forgets the Events whose
  /// warning has ended.
  std::vector<DueEvent> find_due(const std::vector<cluster::VolumeFigure>& volumes);
  /// Lists the LimitRanges again every few rounds. If that fails, the last list stays in use.
  void refresh_limit_ranges();
  static void write(cluster::ApiClient& api, const DueEvent& event);

  const Options& options_;
  cluster::Backoff backoff_;
  std::map<std::string, Record> records_;  ///< Keyed by the Event's name.
  cluster::LimitRanges limit_ranges_;
  cluster::Backoff::Clock::time_point limit_ranges_expire_;
};

}  // namespace shm_injector::monitor
