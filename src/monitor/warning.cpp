#include "monitor/warning.h"

#include <format>
#include <utility>

#include "advice/assessment.h"
#include "shm_injector/sizing.h"

namespace shm_injector::monitor {
namespace {

advice::ShmState state_in(const cluster::VolumeFigure& figure) {
  advice::ShmState state{.is_memory_volume = true,
                         .memory_limit = figure.memory_limit,
                         .history = {.keeps_restarting = figure.seems_to_restart}};
  state.take(figure);
  return state;
}

/// Caveats for the advice. The monitor reads no pods, so it cannot be sure what the next pod will
/// get.
std::string doubts_about(const cluster::VolumeFigure& figure,
                         const advice::Assessment& assessment) {
  std::string text;
  if (!is_our_volume_name(figure.volume)) {
    text += " In a namespace without shm-injector, set the volume's sizeLimit instead.";
  }
  if (figure.node_memory && assessment.size > *figure.node_memory) {
    text += " That size needs a node with more memory.";
  } else if (!figure.memory_limit) {
    // The pod as a whole has no limit if a single container lacks one.
    text += std::format(" If its container has a memory limit, that should be {} or more.",
                        format_quantity(2 * assessment.size));
  } else if (!assessment.memory_limit) {
    // The pod may have been resized in place, so its template may have another limit.
    text += std::format(" The new pod needs this one's memory limit of {}.",
                        describe_size(*figure.memory_limit));
  }
  return text;
}

}  // namespace

bool needs_warning(const cluster::VolumeFigure& figure, const Options& options) {
  using enum advice::Condition;
  const auto condition = condition_of(state_in(figure), options.threshold_percent);
  return condition == kNearlyFull || condition == kLeftovers;
}

Warning warning_for(const cluster::VolumeFigure& figure, const cluster::LimitRanges& ranges,
                    const Options& options) {
  const Rules& rules = options.policy.rules_for(figure.namespace_name);
  auto next = advice::next_pod_under(figure.memory_limit, rules, ranges, figure.namespace_name);
  next.recreation = {"Once its work is saved, create the pod again.",
                     "the pod's template or Notebook"};
  const auto state = state_in(figure);
  const auto assessment = assess(state, next, options.threshold_percent);
  const auto message = std::format("Volume {}: {} {}", figure.volume,
                                   describe(state, assessment.condition), assessment.paragraph());
  if (assessment.condition == advice::Condition::kLeftovers) {
    return {"SharedMemoryLeftovers",
            message + " In a Job, restartPolicy: Never gives each try a new pod."};
  }
  return {"SharedMemoryNearlyFull", message + doubts_about(figure, assessment)};
}

}  // namespace shm_injector::monitor
