#include "advice/next_pod.h"

#include <algorithm>
#include <array>

#include "shm_injector/applied.h"
#include "shm_injector/decision.h"
#include "shm_injector/joblib.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"

namespace shm_injector::advice {
namespace {

/// Zero if the template was not read, or leaves the limit to a LimitRange.
Bytes limit_in_template(const Pod& pod, const Container& container,
                        const cluster::Snapshot& snapshot) {
  const cluster::Rollout* rollout = snapshot.rollout_of(pod);
  if (rollout == nullptr) return 0;
  const auto found = rollout->containers.find(container.name);
  return found == rollout->containers.end() ? 0 : found->second.value_or(0);
}

bool runs_beside(const Pod& pod, const Container& other, const Container& container) {
  return &other != &container &&
         (!other.is_init || std::ranges::contains(pod.sidecars, other.name));
}

SizeSource size_source_of(const Workload& workload, const Container& container, const Rules& rules,
                          const Coverage& coverage) {
  if (has_shm_of_node(workload, container, rules)) return SizeSource::kNode;
  const bool has_mount = container.shm_mount() != nullptr;
  const Volume* volume = workload.memory_volume_of(container);
  if (has_mount && volume == nullptr) return SizeSource::kOtherVolume;
  if (volume != nullptr && !volume->size_limit && !workload.memory_limit_of(container))
    return SizeSource::kLargerNode;
  // The annotation sizes only the /dev/shm of the main container.
  const Container* main = find_main_container(workload, rules);
  const bool is_obeyed = main != nullptr && (main->shm_mount() != nullptr) == has_mount &&
                         workload.memory_volume_of(*main) == volume &&
                         !find_exclusion(workload, rules) && coverage.is_attainable() &&
                         !coverage.only_reports;
  if (is_obeyed && (!has_mount || coverage.is_called)) return SizeSource::kAnnotation;
  return has_mount ? SizeSource::kSizeLimit : SizeSource::kNewVolume;
}

void note_sizes(Workload successor, std::size_t index, Rules rules, NextPod& next) {
  const bool by_annotation = next.size_source == SizeSource::kAnnotation;
  if (by_annotation) next.size_max = rules.size.max.transform(whole_mebibytes);
  const Container& container = successor.containers.at(index);
  // If the settings were not read, the defaults cannot predict the size of a pod that other
  // settings have already sized.
  if (next.size_max_is_known || !Applied::of(successor)) {
    next.offered_size = decide(successor, rules).size.value_or(0);
  }
  if (const Sizing sizing = work_out_size(successor, container, rules);
      by_annotation && sizing.from_annotation && !successor.size_request()->contains('%')) {
    next.requested_size = *sizing.requested;
  }
  successor.annotations.erase(std::string(keys::kSize));
  successor.labels.erase(std::string(keys::kSize));
  rules.size.max.reset();
  next.usual_size = work_out_size(successor, container, rules).size;
}

/// `of_others` is the sum of the limits of the pod's other containers.
void note_limit_ranges(const cluster::LimitRanges& ranges, Bytes of_others, NextPod& next) {
  const auto here = ranges.find(next.namespace_name);
  if (here == ranges.end()) return;
  for (const auto& range : here->second) {
    if (range.bounds_ratio) next.ratio_bound_by = range.name;
    const auto left_by_others = range.pod_max.transform([&](Bytes max) { return max - of_others; });
    for (const auto most : {range.container_max, left_by_others}) {
      if (most && (!next.cap || most < next.cap->most)) {
        next.cap = {.limit_range = range.name,
                    .most = *most,
                    .of_others = most == range.container_max ? 0 : of_others};
      }
    }
  }
}

}  // namespace

Workload successor_of(const Pod& pod, const cluster::Snapshot& snapshot) {
  Workload successor = pod.workload;
  for (Container& container : successor.containers) {
    const Bytes limit = pod.was_resized ? limit_in_template(pod, container, snapshot) : 0;
    if (limit > 0) container.memory_limit = limit;
  }
  return successor;
}

bool has_shm_of_node(const Workload& workload, const Container& container, const Rules& rules) {
  using enum Reason;
  if (container.shm_mount() != nullptr) return false;
  const auto exclusion = find_exclusion(workload, rules);
  return workload.host_ipc ||
         (exclusion && std::ranges::contains(
                           std::array{kMps, kWindows, kExcludedResource, kExcludedRuntimeClass},
                           exclusion->reason));
}

bool is_held_at_maximum(const Pod& pod, const Container& container) {
  const Workload& workload = pod.workload;
  const auto applied = Applied::of(workload);
  const Volume* volume = workload.memory_volume_of(container);
  // A Notebook's Pod may have annotations that are older than its size.
  if (!applied || volume == nullptr || !applied->describes(*volume) || pod.was_resized ||
      workload.label(kubeflow::kNotebookName)) {
    return false;
  }
  const Sizing unbounded = work_out_size(workload, container, {});
  return unbounded.requested && applied->size < unbounded.size;
}

NextPod next_pod_under(std::optional<Bytes> memory_limit, const Rules& rules,
                       const cluster::LimitRanges& ranges, const std::string& namespace_name) {
  Rules unbounded{.size = rules.size};
  unbounded.size.max.reset();
  NextPod next{.usual_size = work_out_size({}, {.memory_limit = memory_limit}, unbounded).size,
               .size_max = rules.size.max.transform(whole_mebibytes),
               .coverage = kCovered,
               .namespace_name = namespace_name,
               .may_hide_containers = true};
  note_limit_ranges(ranges, 0, next);
  return next;
}

NextPod next_pod_of(const Pod& pod, const Container& container, const Webhooks& webhooks,
                    const Kubectl& kubectl) {
  const Workload& workload = pod.workload;
  const cluster::Snapshot& snapshot = webhooks.snapshot();
  const Mount* mount = container.shm_mount();
  NextPod next{
      .size_max_is_known = webhooks.release_for(pod).policy_is_known,
      .coverage = webhooks.coverage(pod, Level::kTrue, Level::kAuto),
      .recreation = recreation_of(pod, snapshot, kubectl),
      .kubectl = kubectl,
      .namespace_name = pod.namespace_name,
      .name = pod.name,
      .volume = mount != nullptr ? printable(mount->volume) : "",
      .notebook = printable(workload.label(kubeflow::kNotebookName).value_or(""), kMaxNameBytes),
      .asks_by_label = workload.asks_by_label(),
      .is_job = pod.owner.kind == "Job"};

  Rules rules = webhooks.rules_for(pod);
  if (!next.coverage.labels.empty()) rules = at_level(rules, next.coverage.labelled_level);
  if (!next.size_max_is_known && is_held_at_maximum(pod, container)) {
    rules.size.max = Applied::of(workload)->size;
    next.size_max_is_known = true;
  }
  next.size_source = size_source_of(workload, container, rules, next.coverage);
  if (!pod.next_mps_node.empty() && mount == nullptr && next.size_source != SizeSource::kNode)
    next.size_source = SizeSource::kPlacement;
  const Volume* volume = workload.memory_volume_of(container);
  if (rules.joblib_temp_folder && !container.env.contains(variables::kJoblibFolder) &&
      (volume == nullptr || (volume->size_limit && volume->size_limit <= joblib::kThreshold))) {
    next.joblib_folder = joblib::find_folder(workload, container).value_or("");
  }

  Workload successor = successor_of(pod, snapshot);
  const auto index = static_cast<std::size_t>(&container - workload.containers.data());
  if (pod.was_resized) {
    next.template_limit = limit_in_template(pod, container, snapshot);
    // The advice keeps a limit that someone has raised in place.
    auto& limit = successor.containers[index].memory_limit;
    limit = std::max(limit, container.memory_limit);
  }
  note_sizes(std::move(successor), index, rules, next);

  Bytes of_others = 0;
  for (const Container& other : workload.containers) {
    if (!runs_beside(pod, other, container)) continue;
    of_others += std::min(other.memory_limit.value_or(0), kGi * kMi);
  }
  note_limit_ranges(snapshot.limit_ranges, of_others, next);
  return next;
}

}  // namespace shm_injector::advice
