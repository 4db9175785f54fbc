#include "tools/audit/risks.h"

#include <algorithm>
#include <format>
#include <utility>

#include "shm_injector/applied.h"
#include "shm_injector/joblib.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"

namespace shm_injector::audit {
namespace {

using cluster::Health;

/// Judges a pod that is not left alone. What the webhook would do is always asked of `decide`.
class Inspector {
 public:
  Inspector(const Pod& pod, const Container& main, const Rules& rules,
            const cluster::Snapshot& snapshot)
      : pod_(pod),
        workload_(pod.workload),
        resized_back_(pod.was_resized ? std::optional(advice::successor_of(pod, snapshot))
                                      : std::nullopt),
        successor_(resized_back_ ? *resized_back_ : workload_),
        main_(main),
        next_main_(successor_.containers.at(
            static_cast<std::size_t>(&main - workload_.containers.data()))),
        rules_(rules),
        ranges_(snapshot.limit_ranges),
        limit_(workload_.memory_limit_of(main)),
        volume_(workload_.memory_volume_of(main)),
        supplier_(volume_ != nullptr ? supplier_of(workload_, *volume_) : nullptr) {}

  std::vector<Risk> inspect() && {
    if (volume_ != nullptr && is_safe_at_limit(workload_, main_, *volume_) &&
        !workload_.annotation(keys::kSize)) {
      add(Code::kKubeRayAtLimit,
          std::format("{} sized /dev/shm at {}, so filling it brings the OOM killer",
                      supplier_->title, describe_limit(workload_, main_)),
          volume_->size_limit);
      risks_.back().steps = {
          {.text =
               "Nothing, as long as what the job keeps there stays well under the memory limit."}};
    } else if (is_ml(workload_, rules_)) {
      inspect_ml_pod();
    }
    return std::move(risks_);
  }

 private:
  void inspect_ml_pod() {
    const Decision decision = decide(successor_, rules_, kAuthorsMarking);
    if (main_.shm_mount() == nullptr && !decision.changes.mounts.empty()) {
      report_default_size(decision);
    } else if (volume_ != nullptr && pod_.health != Health::kFailed) {
      inspect_size(decision);
      // A platform mounts its volume only where it is needed, and hostIPC gives the others the
      // node's.
      if (supplier_ == nullptr && !workload_.host_ipc) inspect_mounts(decision);
      inspect_request();
    }
  }

  void report_default_size(const Decision& decision) {
    const auto name = in_quotes(main_.name);
    const bool failed = pod_.health == Health::kFailed;
    const auto* also = pod_.health == Health::kCrashLooping ? ", and the pod is crash-looping" : "";
    add(failed ? Code::kFailed : Code::kDefaultSize,
        failed
            ? std::format("The pod failed, and container {} had the default 64Mi of /dev/shm", name)
            : std::format("Container {} has the default 64Mi of /dev/shm{}", name, also),
        decision.size, decision.changes, /*webhook_fixes_it=*/true);
  }

  /// The webhook warns whoever creates the pod, which is often a controller that tells nobody.
  void inspect_request() {
    const auto requested =
        work_out_size(workload_, main_, rules_).requested.transform(whole_mebibytes);
    const auto applied = Applied::of(workload_);
    if (!requested || !applied || !applied->describes(*volume_) || applied->size >= requested)
      return;
    auto sentence = std::format("{} was asked for and {} given", describe_size(*requested),
                                describe_size(applied->size));
    advice::Prospect prospect{.namespace_name = pod_.namespace_name};
    const advice::Step raise_maximum{
        .text = std::format("Ask the cluster's admin to raise size.max for this namespace to {}.",
                            format_quantity(*requested))};
    std::vector<advice::Step> steps;
    if (limit_ && applied->size == size_ceiling(*limit_)) {
      sentence += ", the most that is safe under " + describe_limit(workload_, main_);
      if (std::ranges::contains(pod_.limited_by_range, main_.name))
        sentence += ", which a LimitRange set";
      prospect.outlook.requested_size = *requested;
      prospect.take(ranges_);
      const advice::Situation situation{.size = applied->size, .memory_limit = limit_};
      steps =
          steps_for_limit(situation, advice::assess_request(situation, prospect.outlook), prospect);
      if (rules_.size.max && rules_.size.max < requested) steps.push_back(raise_maximum);
    } else if (rules_.size.max ? applied->size == whole_mebibytes(*rules_.size.max)
                               : advice::is_held_at_maximum(pod_, main_)) {
      sentence += ", the maximum in the webhook's configuration";
      steps = {raise_maximum};
    } else {
      return;  // The request is newer than the volume.
    }
    add(Code::kLowered, std::move(sentence), requested);
    risks_.back().steps = std::move(steps);
  }

  void inspect_size(const Decision& decision) {
    const auto size = volume_->size_limit;
    const Bytes ours = work_out_size(successor_, next_main_, rules_).size;
    const bool far_below = size && is_far_below(*size, ours);
    const auto report = [&](Code code, const std::string& fault, Bytes better) {
      // Undoing a resize in place takes no more than a new pod.
      const bool by_webhook =
          decision.changes.size || (code == Code::kOverLimit &&
                                    !reaches_limit(*size, successor_.memory_limit_of(next_main_)));
      const Bytes target = by_webhook ? decision.size.value_or(better) : std::max(better, kMi);
      add(code, std::format("Volume {} {}", in_quotes(volume_->name), fault), target,
          {.size = SizeChange{.volume = workload_.index_of(*volume_), .size = target}}, by_webhook);
    };

    const bool is_too_large = !size || reaches_limit(*size, limit_);
    if (is_too_large && limit_ && !needs_ceiling(workload_, main_, *volume_, rules_)) return;
    if (!size) {
      report(Code::kUncapped,
             limit_ ? "has no sizeLimit, so filling it can stop the container from restarting"
                    : "has no sizeLimit, so it can take all of the node's memory",
             limit_ ? shared_ceiling() : ours);
    } else if (reaches_limit(*size, limit_)) {
      report(Code::kOverLimit,
             std::format("is not under {}, so filling it can stop restarts",
                         describe_limit(workload_, main_)),
             size_ceiling(*limit_));
    } else if (!is_page_aligned(*size)) {
      report(Code::kUnaligned, "is not page-aligned, so filling it gets the pod evicted",
             *size < kMi ? ours : whole_mebibytes(*size));
    } else if (far_below && decision.reason == Reason::kAuthorSized) {
      report(Code::kFarBelow, "has a hard-coded size far below what the pod would get", ours);
    } else if (supplier_ != nullptr && size < ours && decision.reason == Reason::kAuthorSized) {
      report(Code::kPlatformSized,
             std::format("is {}'s own, of {}{}", supplier_->title, describe_size(*size),
                         limit_ ? " against " + describe_limit(workload_, main_) : ""),
             ours);
    }
  }

  /// Each container pays for what it writes, so a cap taken from one limit could break the others.
  [[nodiscard]] Bytes shared_ceiling() const {
    Bytes total = 0;
    for (const Container& container : workload_.containers) {
      if (workload_.memory_volume_of(container) == volume_ && works_beside_main(container))
        total += std::min(container.memory_limit.value_or(0), kGi * kMi);
    }
    return size_ceiling(
        std::max(*limit_, std::min(total, workload_.pod_memory_limit.value_or(total))));
  }

  /// A proxy, or an init container that has finished, has no use for the job's shared memory.
  [[nodiscard]] bool works_beside_main(const Container& container) const {
    return !is_helper(workload_, container, rules_) &&
           (!container.is_init || std::ranges::contains(pod_.sidecars, container.name));
  }

  void inspect_mounts(const Decision& decision) {
    Changes changes;
    std::string names;
    for (std::size_t i = 0; i < workload_.containers.size(); ++i) {
      const Container& container = workload_.containers[i];
      if (container.shm_mount() != nullptr || !works_beside_main(container)) continue;
      changes.mounts.push_back({.container = i, .volume = volume_->name});
      names += (names.empty() ? "" : ", ") + in_quotes(container.name);
    }
    if (changes.empty()) return;
    const bool by_webhook = !decision.changes.mounts.empty();
    // The webhook does not cap a volume that two containers mount, so this fix must.
    if (!risks_.empty() && !is_note(risks_.back().code)) changes.size = risks_.back().changes.size;
    const auto size = changes.size ? changes.size->size : volume_->size_limit;
    add(Code::kPartlyMounted,
        std::format("Volume {} is not mounted in {}, so the containers do not share /dev/shm",
                    in_quotes(volume_->name), names),
        by_webhook ? decision.size : size, std::move(changes), by_webhook);
  }

  void add(Code code, std::string sentence, std::optional<Bytes> size, Changes changes = {},
           bool webhook_fixes_it = false) {
    // Such containers are often injected, and a patch for a template must not name those.
    std::erase_if(changes.mounts, [&](const MountAddition& mount) {
      const Container& container = workload_.containers[mount.container];
      return &container != &main_ && !works_beside_main(container);
    });
    joblib::add_variables(workload_, main_, rules_, changes);
    risks_.push_back({.code = code,
                      .sentence = std::move(sentence),
                      .current = volume_ != nullptr ? volume_->size_limit : kRuntimeDefaultSize,
                      .size = size,
                      .webhook_fixes_it = webhook_fixes_it,
                      .changes = std::move(changes)});
  }

  const Pod& pod_;
  const Workload& workload_;
  std::optional<Workload> resized_back_;
  const Workload& successor_;  ///< The pod as its owner would make it again.
  const Container& main_;
  const Container& next_main_;
  const Rules& rules_;
  const cluster::LimitRanges& ranges_;
  std::optional<Bytes> limit_;
  const Volume* volume_;    ///< The Memory emptyDir at the main container's /dev/shm.
  const Preset* supplier_;  ///< The platform that mounted it, if one did.
  std::vector<Risk> risks_;
};

}  // namespace

std::string_view code_of(Code code) {
  switch (code) {
    case Code::kDefaultSize: return "default-size";
    case Code::kUncapped: return "uncapped";
    case Code::kOverLimit: return "over-limit";
    case Code::kUnaligned: return "unaligned";
    case Code::kPartlyMounted: return "partly-mounted";
    case Code::kUnmatchedAccelerator: return "unmatched-accelerator";
    case Code::kUnmatched: return "unmatched";
    case Code::kFailed: return "failed";
    case Code::kLowered: return "lowered";
    case Code::kFarBelow: return "far-below";
    case Code::kPlatformSized: return "platform-sized";
    case Code::kMisplacedKey: return "misplaced-key";
    case Code::kKubeRayAtLimit: return "kuberay-at-limit";
    case Code::kOomLoop: return "oom-loop";
    case Code::kVolumeFull: return "volume-full";
    case Code::kOomKilled: return "oom-killed";
    case Code::kCrashLoop: return "crash-loop";
    case Code::kBelowArguments: return "below-arguments";
    case Code::kMpsNode: return "mps-node";
  }
  std::unreachable();
}

bool is_note(Code code) { return code >= Code::kUnmatchedAccelerator; }

std::vector<Risk> find_risks(const Pod& pod, const Rules& rules,
                             const cluster::Snapshot& snapshot) {
  const Container* main = find_main_container(pod.workload, rules);
  if (main == nullptr || find_exclusion(pod.workload, rules)) return {};
  return Inspector(pod, *main, rules, snapshot).inspect();
}

Risk describe_mps_risk(const Pod& pod, const cluster::Snapshot& snapshot) {
  return {.code = Code::kMpsNode,
          .sentence = std::format(
              "The pod has the default 64Mi of /dev/shm, since it could land on node {}",
              pod.next_mps_node),
          .steps = {advice::step_to_avoid_mps(advice::renewal_of(pod, snapshot))}};
}

std::optional<Risk> find_unmatched(const Pod& pod, const Rules& wider,
                                   const cluster::Snapshot& snapshot) {
  auto risks = find_risks(pod, wider, snapshot);
  const auto found = std::ranges::find_if(risks, &Risk::webhook_fixes_it);
  if (found == risks.end()) return std::nullopt;
  Risk risk = std::move(*found);
  if (risk.code == Code::kFailed) return risk;
  const bool has_accelerator =
      accelerator_count(*find_main_container(pod.workload, wider), wider) > 0;
  risk.code = has_accelerator ? Code::kUnmatchedAccelerator : Code::kUnmatched;
  risk.sentence +=
      std::format(". No label or rule marks the pod as ML, but the level auto would take it ({})",
                  find_match(pod.workload, wider).value());
  risk.webhook_fixes_it = false;
  return risk;
}

}  // namespace shm_injector::audit
