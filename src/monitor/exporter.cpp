#include "monitor/exporter.h"

#include <format>
#include <iterator>
#include <utility>

namespace shm_injector::monitor {
namespace {

/// Writes the metrics page without prometheus-cpp, which copies the labels of every series twice
/// for each scrape. A large cluster has a hundred thousand series, and no label here needs
/// escaping.
class PageWriter {
 public:
  explicit PageWriter(std::size_t expected_bytes) { text_.reserve(expected_bytes); }

  PageWriter& family(std::string_view name, std::string_view help) {
    name_ = std::format("shm_injector_{}", name);
    std::format_to(std::back_inserter(text_), "# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                   name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  PageWriter& series(auto value, std::string_view labels = "") {
    text_ += name_;
    if (!labels.empty()) text_.append("{").append(labels).append("}");
    std::format_to(std::back_inserter(text_), " {}\n", value);
    return *this;
  }

  void volumes(const Round& round, Bytes Usage::* figure) {
    for (const auto& each : round.volumes) {
      series(each.usage.*figure, std::format(R"(namespace="{}",pod="{}",volume="{}")",
                                             each.namespace_name, each.pod, each.volume));
    }
  }

  std::string finish() && { return std::move(text_); }

 private:
  std::string text_;
  std::string name_;
};

}  // namespace

void Exporter::publish(std::shared_ptr<const Round> round, bool nodes_are_current,
                       std::chrono::duration<double> duration) {
  const std::scoped_lock lock(mutex_);
  for (const auto& node : round->silent_nodes) ++state_.faults.at(std::to_underlying(node.fault));
  if (!nodes_are_current) {
    ++state_.list_failures;
  } else if (round->answered_nodes > 0) {
    state_.last_success =
        std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  }
  state_.round = std::move(round);
  state_.duration = duration;
}

void Exporter::count(const EventWriter::Outcome& events) {
  const std::scoped_lock lock(mutex_);
  state_.events.written += events.written;
  state_.events.failed += events.failed;
}

std::string Exporter::page() const {
  const State state = [this] {
    const std::scoped_lock lock(mutex_);
    return state_;
  }();
  const Round& round = *state.round;
  constexpr std::size_t kBytesPerVolume = 400;
  PageWriter page(round.volumes.size() * kBytesPerVolume);
  page.family("monitor_build_info", "The version, as a label.")
      .series(1, std::format(R"(version="{}")", version_));
  page.family("monitor_nodes", "Nodes in the last round, by whether they gave figures.")
      .series(round.answered_nodes, R"(state="answered")")
      .series(round.silent_nodes.size(), R"(state="silent")");
  page.family("monitor_kubelet_failures_total", "Calls to kubelets that gave no figures.");
  for (std::size_t i = 0; i < kFaultCodes.size(); ++i) {
    page.series(state.faults.at(i), std::format(R"(reason="{}")", kFaultCodes.at(i)));
  }
  page.family("monitor_node_list_failures_total", "Rounds that could not list the nodes.")
      .series(state.list_failures);
  page.family("monitor_round_duration_seconds", "How long the last round took.")
      .series(state.duration.count());
  page.family("monitor_last_success_timestamp_seconds",
              "When a round last listed the nodes and got figures from one.")
      .series(state.last_success.time_since_epoch().count());
  page.family("monitor_events_total", "Attempts to write an Event, by outcome.")
      .series(state.events.written, R"(outcome="written")")
      .series(state.events.failed, R"(outcome="failed")");
  page.family("volume_used_bytes", "Space in use in a shared memory volume.")
      .volumes(round, &Usage::used);
  page.family("volume_size_bytes", "The size of a shared memory volume.")
      .volumes(round, &Usage::size);
  return std::move(page).finish();
}

}  // namespace shm_injector::monitor
