#include "advice/steps.h"

#include <algorithm>
#include <format>
#include <utility>

#include "shm_injector/sizing.h"

namespace shm_injector::advice {
namespace {

Step say(Remedy remedy, std::string text) { return {.text = std::move(text), .remedy = remedy}; }

/// An alternative that needs no webhook, for a pod that the webhook may never be called for.
Step without_webhook(Bytes size, NextPod next) {
  if (!next.notebook.empty())
    return {
        "Without shm-injector, create the notebook with shared memory switched on in the form."};
  next.size_source = SizeSource::kNewVolume;
  Step step = step_to_resize(std::min(size, next.own_volume_max.value_or(size)), next);
  step.text.insert(0, "There is also a way without shm-injector. ");
  return step;
}

std::vector<Step> steps_to_enlarge(const ShmState& state, const Assessment& assessment,
                                   const NextPod& next) {
  const Bytes size = assessment.size;
  std::vector steps = {step_to_resize(size, next)};
  if (next.size_source != SizeSource::kAnnotation) return steps;

  // If the limit rises, the size must be set explicitly. A share of the limit would grow with it,
  // and leave the processes less than was meant.
  const bool keeps_limit = assessment.memory_limit <= state.memory_limit;
  if (next.may_be_larger) {
    steps = {{next.recreation.how +
              " It then gets a share of its memory limit. If that is too little, "
              "\"shm-injector doctor --pod NAME\" names the size to ask for."}};
  } else if ((keeps_limit && next.offered_size == size) || next.requested_size == size) {
    steps = {{std::format("{} The new pod gets {}.", next.recreation.how, format_quantity(size))}};
  }
  if (next.coverage.is_called) {
    if (!next.size_max_is_known)
      steps.back().then({"The webhook's size.max could not be read, and may allow less."});
    return steps;
  }
  if (Step cover = step_to_cover(next.coverage, next.namespace_name, next.kubectl);
      !cover.text.empty()) {
    steps.insert(steps.begin(), std::move(cover));
  }
  if (next.volume.empty()) steps.push_back(without_webhook(size, next));
  return steps;
}

std::string keep_resized_limit(Bytes limit, const NextPod& next) {
  return std::format("First set the memory limit to {} in {}.", format_quantity(limit),
                     next.recreation.edit);
}

/// The steps for a lack of memory when there is no higher limit to suggest for this container.
std::vector<Step> steps_without_new_limit(const ShmState& state, const Assessment& assessment,
                                          const NextPod& next) {
  if (!state.history.was_oom_killed) {
    if (assessment.cure != Cure::kMoreMemory) return {};
    return {say(kRaiseMemory,
                std::format("Give container \"{}\" more memory, or have it write less to /dev/shm.",
                            state.killed_sibling))};
  }
  if (!state.memory_limit) {
    return {
        say(kRaiseMemory,
            "The container has no memory limit, so its node ran out. Request the memory that the "
            "job needs, or use fewer workers or smaller batches.")};
  }
  if (assessment.cure != Cure::kMoreMemory) return {};
  return {say(kRecreatePod,
              std::format("A new pod gets the memory limit of {} again, which this one "
                          "had before it was resized. {}",
                          describe_size(next.template_limit.value_or(0)), next.recreation.how))};
}

std::string why_limit_changes(const ShmState& state, const Assessment& assessment,
                              const NextPod& next) {
  const auto limit = format_quantity(*assessment.memory_limit);
  if (assessment.cure == Cure::kEmptyVolume) {
    return std::format(
        "If the program needs its old files, or still runs out of memory, raise the memory limit "
        "to {}.",
        limit);
  }
  if (assessment.cure == Cure::kMoreMemory) {
    return std::format("Raise the memory limit to {}, or use fewer workers or smaller batches.",
                       limit);
  }
  if (assessment.memory_limit <= state.memory_limit) {
    return keep_resized_limit(*assessment.memory_limit, next);
  }
  return std::format(
      "The memory limit must grow first, to {}, since the processes need memory too.", limit);
}

std::vector<Step> steps_to_restart(const ShmState& state, const NextPod& next) {
  std::vector<Step> steps = {
      say(kRecreatePod,
          "Only a new pod has an empty /dev/shm; restarting the container does not empty it. " +
              next.recreation.how)};
  if (next.size_source == SizeSource::kSizeLimit && !is_our_volume_name(next.volume)) {
    steps.push_back(
        say(kRecreatePod,
            std::format("So that it cannot happen again, keep the sizeLimit of volume \"{}\" "
                        "under the memory limit, at {} or less.",
                        next.volume, format_quantity(size_ceiling(*state.memory_limit)))));
  }
  return steps;
}

std::vector<Step> steps_to_empty(const ShmState& state, const NextPod& next) {
  const auto* clear = state.is_shared || next.may_hide_containers
                          ? "have the container remove its own files from /dev/shm as it starts"
                          : "have the container clear /dev/shm as it starts, by running \"rm -rf "
                            "/dev/shm/*\" before its program";
  if (next.is_job) {
    return {
        say(kClearAtStart,
            std::format("Set restartPolicy: Never in the Job, so that each try gets a new pod with "
                        "an empty /dev/shm, or {}. Then submit the Job again.",
                        clear))};
  }
  return {say(kRecreatePod, "A new pod starts with an empty /dev/shm. " + next.recreation.how),
          say(kClearAtStart, std::format("So that the files do not pile up again, {}.", clear))};
}

std::vector<Step> steps_for_limit(const ShmState& state, const Assessment& assessment,
                                  const NextPod& next) {
  const auto& cap = next.cap;
  std::vector<Step> steps;
  if (assessment.memory_limit) {
    steps.push_back(say(kRaiseMemory, why_limit_changes(state, assessment, next)));
    if (next.template_limit) {
      steps.back().text += " A new pod does not keep the limit that this one was resized to.";
    }
    if (!next.ratio_bound_by.empty()) {
      steps.back().text +=
          std::format(" Raise the request in proportion, as LimitRange {} ties the two together.",
                      next.ratio_bound_by);
    }
  }
  if (assessment.limit_range_max) {
    // This step comes before raising the limit, unless raising the limit is only a last resort.
    steps.insert(
        assessment.cure == Cure::kEmptyVolume ? steps.end() : steps.begin(),
        say(kRaiseLimitRange,
            std::format("LimitRange {} allows a memory limit of {} at most. Ask the admin to "
                        "raise its maximum to {}, or have the job use less.",
                        cap->limit_range, describe_size(cap->most),
                        format_quantity(*assessment.limit_range_max + cap->of_others))));
  } else if (assessment.is_capped && !steps.empty()) {
    steps.back().text += std::format(" LimitRange {} allows no more.", cap->limit_range);
  }
  return steps;
}

}  // namespace

std::vector<Step> steps_for(const ShmState& state, const Assessment& assessment,
                            const NextPod& next) {
  if (assessment.condition == Condition::kCannotStart) return steps_to_restart(state, next);
  std::vector<Step> steps;
  // Leftover files can also be the cause of "no space" in a log.
  const bool may_be_leftovers = assessment.condition == Condition::kRanOut && !state.used &&
                                state.is_memory_volume && state.history.keeps_restarting;
  if (assessment.cure == Cure::kEmptyVolume || may_be_leftovers)
    steps = steps_to_empty(state, next);
  if (may_be_leftovers)
    steps.back().text += " If a new pod fails in its first run, go on to enlarge /dev/shm.";
  if (assessment.size_max) {
    steps.push_back(
        say(kRaiseMaximum,
            std::format("Ask the admin of shm-injector to raise size.max from {} to {} or "
                        "more. No annotation can go past it.",
                        format_quantity(*next.size_max), format_quantity(*assessment.size_max))));
  }
  steps.append_range(steps_for_limit(state, assessment, next));
  if (assessment.cure != Cure::kMoreShm && assessment.cure != Cure::kNothing &&
      !assessment.memory_limit) {
    steps.append_range(steps_without_new_limit(state, assessment, next));
  }
  if (assessment.cure == Cure::kEmptyVolume && next.template_limit &&
      next.template_limit < state.memory_limit) {
    steps.insert(steps.begin(), say(kRaiseMemory, keep_resized_limit(*state.memory_limit, next)));
  }
  if (assessment.condition == Condition::kCrashLoop)
    steps.push_back(step_to_ask_doctor(next.namespace_name, next.name));
  if (assessment.cure != Cure::kMoreShm) return steps;
  steps.append_range(steps_to_enlarge(state, assessment, next));
  if (assessment.is_capped && !assessment.memory_limit) {
    steps.back().text += std::format(
        " More would need a higher memory limit than LimitRange {} allows.", next.cap->limit_range);
  }
  return steps;
}

Step step_to_ask_doctor(const std::string& namespace_name, const std::string& pod) {
  return say(
      kRemoveLeftovers,
      std::format("\"shm-injector doctor -n {} --pod {}\" tells whether /dev/shm is the cause.",
                  shell_word(namespace_name), shell_word(pod)));
}

std::string Assessment::paragraph() const {
  Step all;
  for (const Step& step : steps) {
    all.then(step);
    for (const auto& command : step.commands) all.then({std::format("Run \"{}\".", command)});
  }
  return all.text;
}

}  // namespace shm_injector::advice
