#include "monitor/events.h"

#include <format>
#include <nlohmann/json.hpp>

#include "shm_injector/keys.h"
#include "shm_injector/sizing.h"
#include "support/log.h"

namespace shm_injector::monitor {
namespace {

using cluster::VolumeFigure;

/// So that a slow API server does not hold up the next round's figures.
constexpr std::chrono::seconds kTimeForEvents{20};
/// A pod that is not seen may only be on a node that does not answer.
constexpr std::chrono::hours kRememberedUnseen{24};

/// The same in every run, so that the API server refuses a second Event after a restart.
std::string event_name(const VolumeFigure& figure) {
  return std::format("{}.{}.nearly-full", figure.uid, figure.volume);
}

nlohmann::json event_for(const VolumeFigure& figure, const Policy& policy) {
  const auto now = std::format(
      "{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  // `kubectl describe` finds a pod's Events by its UID as well as its name.
  const nlohmann::json pod = {{"apiVersion", "v1"},
                              {"kind", "Pod"},
                              {"namespace", figure.namespace_name},
                              {"name", figure.pod},
                              {"uid", figure.uid}};
  return {{"metadata", {{"name", event_name(figure)}}},
          {"involvedObject", pod},
          {"type", "Warning"},
          {"reason", "SharedMemoryNearlyFull"},
          {"message", event_message(figure, policy)},
          {"source", {{"component", "shm-injector-monitor"}}},
          {"firstTimestamp", now},
          {"lastTimestamp", now},
          {"count", 1}};
}

}  // namespace

std::string event_message(const VolumeFigure& figure, const Policy& policy) {
  const Usage& usage = figure.usage;
  const Growth growth = suggest_growth(
      usage.size, {figure.memory_limit, policy.rules_for(figure.namespace_name).size.max});
  auto message = std::format(
      "Shared memory (volume {}) is {}% full: {} of {}. {}For a larger one, set the annotation {}: "
      "{} on the pod's template or Notebook, and create the pod again.",
      figure.volume, usage.percent(), usage.used_text(), describe_size(usage.size),
      growth.first_steps(), keys::kSize, format_quantity(growth.size));
  if (!is_our_volume_name(figure.volume)) {
    message += " In a namespace without shm-injector, set the volume's sizeLimit instead.";
  }
  if (figure.node_memory && growth.size > *figure.node_memory) {
    message += " That size needs a node with more memory.";
  } else if (!figure.memory_limit) {
    // The pod as a whole has no limit if a single container lacks one.
    message += std::format(" If its container has a memory limit, that must be {} or more.",
                           format_quantity(limit_with_room_for(growth.size)));
  }
  return message;
}

EventWriter::Outcome EventWriter::warn_of(const std::vector<VolumeFigure>& volumes) {
  using std::chrono::steady_clock;
  const auto start = steady_clock::now();
  cluster::ApiClient api(options_.access);
  Outcome outcome;
  for (const auto& figure : volumes) {
    const auto name = event_name(figure);
    if (!warned_.contains(name)) {
      if (figure.usage.percent() < options_.threshold_percent ||
          steady_clock::now() - start > kTimeForEvents) {
        continue;
      }
      try {
        api.create(std::format("/api/v1/namespaces/{}/events", figure.namespace_name),
                   event_for(figure, options_.policy));
        ++outcome.written;
        log::info(
            "warned a pod that is nearly full",
            {{"namespace", figure.namespace_name}, {"pod", figure.pod}, {"volume", figure.volume}});
      } catch (const cluster::ApiError& error) {
        if (!error.is_conflict()) {
          if (++outcome.failed == 1) log::warn("cannot write an Event", {{"cause", error.what()}});
          continue;
        }
      }
    }
    warned_[name] = start;
  }
  std::erase_if(warned_, [&](const auto& each) { return start - each.second > kRememberedUnseen; });
  return outcome;
}

}  // namespace shm_injector::monitor
