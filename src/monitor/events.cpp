#include "monitor/events.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <exception>
#include <format>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

#include "monitor/kubelets.h"
#include "support/log.h"

namespace shm_injector::monitor {
namespace {

using cluster::VolumeFigure;

constexpr std::chrono::milliseconds kBetweenEvents{40};
/// An unchanged Event is written again after this many rounds or this much time, whichever is
/// shorter. By default, the API server drops an Event an hour after its last write.
constexpr int kRoundsToRefresh = 5;
constexpr std::chrono::seconds kTimeToRefresh = std::chrono::minutes(5);

/// The name is the same in every run, so that a restarted monitor updates the same Event. The
/// reason SharedMemoryNearlyFull gives "UID.VOLUME.nearly-full".
std::string event_name(const VolumeFigure& figure, std::string_view reason) {
  constexpr std::string_view kCommonStart = "SharedMemory";
  if (reason.starts_with(kCommonStart)) reason.remove_prefix(kCommonStart.size());
  auto name = std::format("{}.{}.", figure.uid, figure.volume);
  for (const char c : reason) {
    if (std::isupper(c) != 0 && !name.ends_with('.')) name += '-';
    name += static_cast<char>(std::tolower(c));
  }
  return name;
}

/// `kubectl describe` finds a pod's Events by its UID as well as its name.
nlohmann::json reference_to_pod(const VolumeFigure& figure) {
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"namespace", figure.namespace_name},
          {"name", figure.pod},
          {"uid", figure.uid}};
}

}  // namespace

EventWriter::Outcome EventWriter::warn_of(const std::vector<VolumeFigure>& volumes) {
  const auto give_up = cluster::Backoff::Clock::now() + std::min(kPatience, options_.interval);
  std::optional<cluster::ApiClient> api;
  Outcome outcome;
  for (const DueEvent& event : find_due(volumes)) {
    const auto start = cluster::Backoff::Clock::now();
    backoff_.patience = give_up - start;
    if (start >= give_up || backoff_.is_too_long()) break;
    event.record->attempted = start;
    event.record->message.clear();
    try {
      if (!api) api.emplace(options_.access, &backoff_);
      write(*api, event);
      event.record->message = event.warning.message;
      ++outcome.written;
    } catch (const std::exception& error) {
      if (++outcome.failed == 1) log::warn("cannot write an Event", {{"cause", error.what()}});
    }
    std::this_thread::sleep_until(start + kBetweenEvents);
  }
  return outcome;
}

std::vector<EventWriter::DueEvent> EventWriter::find_due(const std::vector<VolumeFigure>& volumes) {
  // Rounds do not end exactly an interval apart, so half an interval is allowed as slack.
  const auto stale = cluster::Backoff::Clock::now() +
                     std::chrono::milliseconds(options_.interval) / 2 -
                     std::min(kRoundsToRefresh * options_.interval, kTimeToRefresh);
  auto earlier = std::exchange(records_, {});
  std::vector<DueEvent> due;
  for (const auto& figure : volumes) {
    if (!needs_warning(figure, options_)) continue;
    refresh_limit_ranges();
    auto warning = warning_for(figure, limit_ranges_, options_);
    auto name = event_name(figure, warning.reason);
    records_.insert(earlier.extract(name));
    Record& record = records_[name];
    if (record.message == warning.message && record.attempted > stale) continue;
    due.push_back({std::move(name), &figure, std::move(warning), &record});
  }
  std::ranges::stable_sort(due, {}, [](const DueEvent& event) { return event.record->attempted; });
  return due;
}

void EventWriter::refresh_limit_ranges() try {
  const auto now = cluster::Backoff::Clock::now();
  if (now < limit_ranges_expire_ || now < backoff_.not_before) return;
  limit_ranges_expire_ = now + std::min(kRoundsToRefresh * options_.interval, kTimeToRefresh);
  backoff_.patience = kPatience;
  cluster::Snapshot listed;
  cluster::ApiClient(options_.access, &backoff_).list("/api/v1/limitranges", [&](JsonView object) {
    listed.add("LimitRange", object);
  });
  limit_ranges_ = std::move(listed.limit_ranges);
} catch (const std::runtime_error& error) {
  log::warn("cannot list the LimitRanges, so advice may go past them", {{"cause", error.what()}});
}

void EventWriter::write(cluster::ApiClient& api, const DueEvent& event) {
  Record& record = *event.record;
  const VolumeFigure& figure = *event.figure;
  const auto collection = std::format("/api/v1/namespaces/{}/events", figure.namespace_name);
  const auto path = std::format("{}/{}", collection, event.name);
  const auto now = std::format(
      "{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  if (record.count == 0) record.first_written = now;
  nlohmann::json body = {{"message", event.warning.message}, {"lastTimestamp", now}};
  try {
    if (record.count == 0) {
      // An empty patch reads what an earlier run left, so that we need no permission to get Events.
      const auto found = api.patched(path, nlohmann::json::object());
      record.count = found.value("count", 0);
      if (const auto first = found.find("firstTimestamp");
          first != found.end() && first->is_string()) {
        record.first_written = *first;
      }
    }
    body["count"] = record.count + 1;
    api.patch(path, body);
  } catch (const cluster::ApiError& error) {
    if (!error.is_not_found()) throw;
    body.update({{"metadata", {{"name", event.name}}},
                 {"involvedObject", reference_to_pod(figure)},
                 {"type", "Warning"},
                 {"reason", event.warning.reason},
                 {"source", {{"component", "shm-injector-monitor"}}},
                 {"firstTimestamp", record.first_written},
                 {"count", record.count + 1}});
    api.create(collection, body);
    log::info("warned a pod", {{"reason", event.warning.reason},
                               {"namespace", figure.namespace_name},
                               {"pod", figure.pod},
                               {"volume", figure.volume}});
  }
  ++record.count;
}

}  // namespace shm_injector::monitor
