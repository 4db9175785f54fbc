#include "advice/steps.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <utility>

#include "cluster/kubectl.h"
#include "shm_injector/joblib.h"
#include "shm_injector/keys.h"
#include "shm_injector/mps.h"
#include "shm_injector/sizing.h"

namespace shm_injector::advice {
namespace {

using enum Remedy;

std::string empty_dir_of(Bytes size) {
  return std::format("emptyDir: {{medium: Memory, sizeLimit: {}}}", format_quantity(size));
}

/// The entry for a container's `env` that must come with a volume of this size, or else nothing.
std::string joblib_variable(Bytes size, const Prospect& prospect) {
  if (size <= joblib::kThreshold || prospect.joblib_folder.empty()) return "";
  return std::format("{{name: {}, value: {}}}", variables::kJoblibFolder,
                     nlohmann::json(prospect.joblib_folder).dump(-1, ' ', true));
}

Step with_joblib_kept_on_disk(Step step, Bytes size, const Prospect& prospect) {
  const auto variable = joblib_variable(size, prospect);
  if (variable.empty()) return step;
  step.text += std::format(
      " So that joblib does not move its arrays into memory, add {} to the container's env.",
      variable);
  return step;
}

Step mount_a_volume(std::string text, Bytes size, const Prospect& prospect) {
  Step step{kEnlarge,
            std::move(text),
            {"volumes:", "  - name: dshm", "    " + empty_dir_of(size),
             "containers:", "  - volumeMounts: [{name: dshm, mountPath: /dev/shm}]"}};
  if (const auto variable = joblib_variable(size, prospect); !variable.empty())
    step.lines.push_back(std::format("    env: [{}]", variable));
  return with_joblib_kept_on_disk(std::move(step), size, prospect);
}

Step annotate_with(Bytes size, const Prospect& prospect) {
  const auto quantity = format_quantity(size);
  if (prospect.notebook.empty()) {
    return {kEnlarge,
            std::format("Set the annotation {}: {} in {}. {}", keys::kSize, quantity,
                        prospect.renewal.edit, prospect.renewal.renew),
            {"metadata:", std::format("  annotations: {{{}: {}}}", keys::kSize, quantity)}};
  }
  return {.text = std::format("Set the annotation {}: {} on the Notebook. {}", keys::kSize,
                              quantity, prospect.renewal.renew),
          .command = std::format("{} -n {} annotate notebook {} {}={} --overwrite",
                                 prospect.kubectl, shell_word(prospect.namespace_name),
                                 shell_word(prospect.notebook), keys::kSize, quantity)};
}

std::vector<Step> through_webhook(const Situation& situation, const Assessment& assessment,
                                  const Prospect& prospect) {
  const Reach& reach = prospect.reach;
  const Outlook& outlook = prospect.outlook;
  std::vector<Step> steps;
  if (!reach.labels.empty()) {
    steps.push_back(
        {.text = std::format("{} the namespace in{}.",
                             reach.is_installed ? "Opt" : "With shm-injector installed, opt",
                             reach.namespace_is_known ? "" : ", unless that is done"),
         .command = label_command(prospect.kubectl, prospect.namespace_name, reach)});
  }
  // A share of the limit would grow with it, and leave the processes less than was meant.
  const bool keeps_limit = assessment.memory_limit <= situation.memory_limit;
  const bool gets_it_anyway = keeps_limit && prospect.offered_size == assessment.size;
  if (prospect.may_be_larger) {
    steps.push_back(
        {kEnlarge, prospect.renewal.renew +
                       " It then gets a share of its memory limit. If that is too little, "
                       "\"shm-injector doctor --pod NAME\" names the size to ask for."});
  } else if (gets_it_anyway || outlook.requested_size == assessment.size) {
    steps.push_back({kEnlarge, std::format("{} The new pod gets {}.", prospect.renewal.renew,
                                           format_quantity(assessment.size))});
  } else {
    steps.push_back(annotate_with(assessment.size, prospect));
  }
  if (!reach.is_called && !reach.is_installed && reach.labels.empty()) {
    steps.back().text.insert(0, "Install shm-injector, unless that is done. ");
  }
  if (!prospect.size_max_is_known && reach.is_called) {
    steps.back().text += " The webhook's size.max could not be read, and may allow less.";
  }
  if (reach.is_called || !prospect.volume.empty()) return steps;
  const Bytes size = std::min(assessment.size, prospect.own_volume_max.value_or(assessment.size));
  steps.push_back(prospect.notebook.empty()
                      ? mount_a_volume(std::format("Without shm-injector, mount a memory volume of "
                                                   "{} at /dev/shm in each container instead.",
                                                   format_quantity(size)),
                                       size, prospect)
                      : Step{kEnlarge,
                             "Without shm-injector, create the notebook with shared memory "
                             "switched on in the form."});
  return steps;
}

std::vector<Step> steps_to_enlarge(const Situation& situation, const Assessment& assessment,
                                   const Prospect& prospect) {
  const Bytes size = assessment.size;
  const auto redefine = [&](std::string_view what) {
    return std::vector{with_joblib_kept_on_disk(
        {kEnlarge,
         std::format("{} of volume \"{}\" to {} in {}. {}", what, prospect.volume,
                     format_quantity(size), prospect.renewal.edit, prospect.renewal.renew),
         {empty_dir_of(size)}},
        size, prospect)};
  };
  switch (prospect.lever) {
    case Lever::kAnnotation: return through_webhook(situation, assessment, prospect);
    case Lever::kSizeLimit: return redefine("Set the sizeLimit");
    case Lever::kOtherVolume:
      return redefine("Use an emptyDir with medium: Memory, and set the sizeLimit");
    case Lever::kNewVolume:
      return {mount_a_volume(
          std::format("Mount a memory volume of {} at /dev/shm in each container, in {}. {}",
                      format_quantity(size), prospect.renewal.edit, prospect.renewal.renew),
          size, prospect)};
    case Lever::kPlacement: return {step_to_avoid_mps(prospect.renewal)};
    case Lever::kLargerNode:
      return {
          {kEnlarge,
           "The volume is as large as its node allows. Look for a leak, or use a larger node."}};
    case Lever::kNode:
      return {{kEnlarge,
               "This pod has a /dev/shm of its node, of a device plugin or of its runtime, which a "
               "volume would hide. Ask the admin to clear or enlarge that one."}};
  }
  std::unreachable();
}

std::string keep_resized_limit(Bytes limit, const Prospect& prospect) {
  return std::format("First set the memory limit to {} in {}.", format_quantity(limit),
                     prospect.renewal.edit);
}

/// For a lack of memory that no higher limit of this container would cure.
std::vector<Step> memory_without_a_figure(const Situation& situation, const Assessment& assessment,
                                          const Prospect& prospect) {
  if (!situation.history.was_oom_killed) {
    if (assessment.cure != Cure::kMoreMemory) return {};
    return {{kRaiseMemory,
             std::format("Give container \"{}\" more memory, or have it write less to /dev/shm.",
                         situation.killed_sibling)}};
  }
  if (!situation.memory_limit) {
    return {{kRaiseMemory,
             "The container has no memory limit, so its node ran out. Request the memory that the "
             "job needs, or use fewer workers or smaller batches."}};
  }
  if (assessment.cure != Cure::kMoreMemory) return {};
  return {{kRecreatePod, std::format("A new pod gets the memory limit of {} again, which this one "
                                     "had before it was resized. {}",
                                     describe_size(prospect.outlook.template_limit.value_or(0)),
                                     prospect.renewal.renew)}};
}

std::string why_limit_changes(const Situation& situation, const Assessment& assessment,
                              const Prospect& prospect) {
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
  if (assessment.memory_limit <= situation.memory_limit) {
    return keep_resized_limit(*assessment.memory_limit, prospect);
  }
  return std::format(
      "The memory limit must grow first, to {}, since the processes need memory too.", limit);
}

std::vector<Step> steps_to_restart(const Situation& situation, const Prospect& prospect) {
  std::vector<Step> steps = {
      {kRecreatePod,
       "Only a new pod has an empty /dev/shm; restarting the container does not empty it. " +
           prospect.renewal.renew}};
  if (prospect.lever == Lever::kSizeLimit && !is_our_volume_name(prospect.volume)) {
    steps.push_back(
        {kRecreatePod,
         std::format("So that it cannot happen again, keep the sizeLimit of volume \"{}\" "
                     "under the memory limit, at {} or less.",
                     prospect.volume, format_quantity(size_ceiling(*situation.memory_limit)))});
  }
  return steps;
}

std::vector<Step> steps_to_empty(const Situation& situation, const Prospect& prospect) {
  const auto* clear = situation.is_shared
                          ? "have the container remove its own files from /dev/shm as it starts"
                          : "have the container clear /dev/shm as it starts, by running \"rm -rf "
                            "/dev/shm/*\" before its program";
  if (prospect.is_job) {
    return {
        {kClearAtStart,
         std::format("Set restartPolicy: Never in the Job, so that each try gets a new pod with "
                     "an empty /dev/shm, or {}. Then submit the Job again.",
                     clear)}};
  }
  return {{kRecreatePod, "A new pod starts with an empty /dev/shm. " + prospect.renewal.renew},
          {kClearAtStart, std::format("So that the files do not pile up again, {}.", clear)}};
}

}  // namespace

std::vector<Step> steps_for_limit(const Situation& situation, const Assessment& assessment,
                                  const Prospect& prospect) {
  const auto& cap = prospect.outlook.cap;
  std::vector<Step> steps;
  if (assessment.memory_limit) {
    steps.push_back({kRaiseMemory, why_limit_changes(situation, assessment, prospect)});
    if (prospect.outlook.template_limit) {
      steps.back().text += " A new pod does not keep the limit that this one was resized to.";
    }
    if (!prospect.ratio_bound_by.empty()) {
      steps.back().text +=
          std::format(" Raise the request in proportion, as LimitRange {} ties the two together.",
                      prospect.ratio_bound_by);
    }
  }
  if (assessment.limit_range_max) {
    // It stands before the limit, unless the limit is itself only a last resort.
    steps.insert(assessment.cure == Cure::kEmptyVolume ? steps.end() : steps.begin(),
                 {kRaiseLimitRange,
                  std::format("LimitRange {} allows a memory limit of {} at most. Ask the admin to "
                              "raise its maximum to {}, or have the job use less.",
                              cap->limit_range, describe_size(cap->most),
                              format_quantity(*assessment.limit_range_max + cap->of_others))});
  } else if (assessment.is_capped && !steps.empty()) {
    steps.back().text += std::format(" LimitRange {} allows no more.", cap->limit_range);
  }
  return steps;
}

std::vector<Step> steps_for(const Situation& situation, const Assessment& assessment,
                            const Prospect& prospect) {
  if (assessment.condition == Condition::kCannotStart) return steps_to_restart(situation, prospect);
  std::vector<Step> steps;
  // A log that says "no space" is also what old files lead to.
  const bool may_be_leftovers = assessment.condition == Condition::kRanOut && !situation.used &&
                                situation.is_memory_volume && situation.history.keeps_restarting;
  if (assessment.cure == Cure::kEmptyVolume || may_be_leftovers)
    steps = steps_to_empty(situation, prospect);
  if (may_be_leftovers)
    steps.back().text += " If a new pod fails in its first run, go on to enlarge /dev/shm.";
  if (assessment.size_max) {
    steps.push_back({kRaiseMaximum,
                     std::format("Ask the admin of shm-injector to raise size.max from {} to {} or "
                                 "more. No annotation can go past it.",
                                 format_quantity(*prospect.outlook.size_max),
                                 format_quantity(*assessment.size_max))});
  }
  steps.append_range(steps_for_limit(situation, assessment, prospect));
  if (assessment.cure != Cure::kEnlarge && assessment.cure != Cure::kNothing &&
      !assessment.memory_limit) {
    steps.append_range(memory_without_a_figure(situation, assessment, prospect));
  }
  if (assessment.cure == Cure::kEmptyVolume && prospect.outlook.template_limit &&
      prospect.outlook.template_limit < situation.memory_limit) {
    steps.insert(steps.begin(),
                 {kRaiseMemory, keep_resized_limit(*situation.memory_limit, prospect)});
  }
  if (assessment.condition == Condition::kCrashLoop) {
    steps.push_back(
        {kRemoveLeftovers, "\"shm-injector doctor --pod\" tells whether /dev/shm is the cause."});
  }
  if (assessment.cure != Cure::kEnlarge) return steps;
  steps.append_range(steps_to_enlarge(situation, assessment, prospect));
  if (assessment.is_capped && !assessment.memory_limit) {
    steps.back().text +=
        std::format(" More would need a higher memory limit than LimitRange {} allows.",
                    prospect.outlook.cap->limit_range);
  }
  return steps;
}

Step step_to_avoid_mps(const Renewal& renewal) {
  const auto& [capable, strategy] = mps::kNodeLabels;
  Step step{kEnlarge,
            std::format(
                "To get a larger /dev/shm, keep the pod off those nodes: in {}, give it a required "
                "node affinity with {} NotIn [\"{}\"] and {} NotIn [\"{}\"]. {}",
                renewal.edit, capable.first, capable.second, strategy.first, strategy.second,
                renewal.renew),
            {"affinity:", "  nodeAffinity:", "    requiredDuringSchedulingIgnoredDuringExecution:",
             "      nodeSelectorTerms:", "        - matchExpressions:"}};
  for (const auto& [key, value] : mps::kNodeLabels) {
    step.lines.push_back(
        std::format("            - {{key: {}, operator: NotIn, values: [\"{}\"]}}", key, value));
  }
  step.text.insert(0,
                   "The webhook gives no volume to a pod that could land on a node whose GPUs are "
                   "shared by MPS. ");
  return step;
}

std::string as_paragraph(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    text.append(text.empty() ? "" : " ").append(step.text);
    if (!step.command.empty()) text += std::format(" Run \"{}\".", step.command);
  }
  return text;
}

}  // namespace shm_injector::advice
