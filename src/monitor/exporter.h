#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "monitor/events.h"
#include "monitor/kubelets.h"

namespace shm_injector::monitor {

/// The monitor's metrics. Only the last round's volumes have series. Any thread may call it.
class Exporter {
 public:
  explicit Exporter(std::string version) : version_(std::move(version)) {}

  /// `nodes_are_current` is false if the round had to use an earlier list of the nodes.
  void publish(std::shared_ptr<const Round> round, bool nodes_are_current,
               std::chrono::duration<double> duration);
  void count(const EventWriter::Outcome& events);

  /// The metrics, in Prometheus' text format.
  [[nodiscard]] std::string page() const;

 private:
  struct State {
    std::shared_ptr<const Round> round = std::make_shared<Round>();
    std::chrono::duration<double> duration{};
    std::chrono::sys_seconds last_success;
    std::size_t list_failures = 0;
    std::array<std::size_t, kFaultCodes.size()> faults{};
    EventWriter::Outcome events;
  };

  std::string version_;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace shm_injector::monitor
