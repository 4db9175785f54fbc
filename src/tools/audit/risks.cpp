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

using advice::SizeSource;
using cluster::Health;
using enum Result;

/// Finds the risks in a pod that no exclusion applies to. It always asks `decide` what the webhook
/// would do.
class RiskFinder {
 public:
  RiskFinder(const Pod& pod, const Container& main, const Rules& rules,
             const advice::Webhooks& webhooks, const Kubectl& kubectl)
      : pod_(pod),
        workload_(pod.workload),
        main_(main),
        rules_(rules),
        webhooks_(webhooks),
        kubectl_(kubectl),
        limit_(workload_.memory_limit_of(main)),
        volume_(workload_.memory_volume_of(main)),
        platform_(volume_ != nullptr ? supplier_of(workload_, *volume_) : nullptr) {}

  std::vector<Risk> find() && {
    if (volume_ != nullptr && is_safe_at_limit(workload_, main_, *volume_) &&
        !workload_.size_request()) {
      add("kuberay-at-limit", kNote,
          std::format("{} sized /dev/shm at {}, so filling it brings the OOM killer",
                      platform_->title, describe_limit(workload_, main_)),
          volume_->size_limit)
          .finding.cure = {
          "Nothing, as long as what the job keeps there stays well under the memory limit."};
    } else if (is_ml(workload_, rules_)) {
      inspect_ml_pod(advice::successor_of(pod_, webhooks_.snapshot()));
    }
    return std::move(risks_);
  }

 private:
  void inspect_ml_pod(const Workload& successor) {
    const Decision decision = decide(successor, rules_, kAuthorsMarking);
    if (main_.shm_mount() == nullptr && !decision.changes.mounts.empty()) {
      report_default_size(decision);
    } else if (volume_ != nullptr && pod_.health != Health::kFailed) {
      inspect_size(successor, decision);
      // A platform mounts its volume only where it is needed. With hostIPC, the other containers
      // have the node's /dev/shm.
      if (platform_ == nullptr && !workload_.host_ipc) inspect_mounts(decision);
      inspect_request();
    }
  }

  void report_default_size(const Decision& decision) {
    const auto name = in_quotes(main_.name);
    const bool failed = pod_.health == Health::kFailed;
    const auto* also = pod_.health == Health::kCrashLooping ? ", and the pod is crash-looping" : "";
    Risk& risk = add(
        failed ? "failed" : "default-size", failed ? kNote : kFailed,
        failed
            ? std::format("The pod failed, and container {} had the default 64Mi of /dev/shm", name)
            : std::format("Container {} has the default 64Mi of /dev/shm{}", name, also),
        decision.size);
    risk.has_default_size = decision.changes.volume.has_value();
    if (failed) risk.finding.cure = advice::step_to_ask_doctor(pod_.namespace_name, pod_.name);
    cure(risk, decision.changes, /*by_webhook=*/true);
  }

  /// Reports a size request that was lowered. The webhook's own warning goes to whoever creates the
  /// pod, which is often a controller that tells nobody.
  void inspect_request() {
    const auto requested =
        work_out_size(workload_, main_, rules_).requested.transform(whole_mebibytes);
    const auto applied = Applied::of(workload_);
    if (!requested || !applied || !applied->describes(*volume_) || applied->size >= requested)
      return;
    auto sentence = std::format("{} was asked for and {} given", describe_size(*requested),
                                describe_size(applied->size));
    advice::NextPod next = next_pod();
    next.size_source = SizeSource::kAnnotation;
    next.requested_size = *requested;
    next.size_max = rules_.size.max.transform(whole_mebibytes);
    if (limit_ && applied->size == size_ceiling(*limit_)) {
      sentence += ", the most that is safe under " + describe_limit(workload_, main_);
      if (std::ranges::contains(pod_.limited_by_range, main_.name))
        sentence += ", which a LimitRange set";
    } else if (next.size_max ? applied->size == next.size_max
                             : advice::is_held_at_maximum(pod_, main_)) {
      sentence += ", the maximum in the webhook's configuration";
      next.size_max = applied->size;
    } else {
      return;  // The request is newer than the volume.
    }
    Risk& risk = add("lowered", kNote, std::move(sentence), requested);
    const advice::ShmState state{.size = applied->size, .memory_limit = limit_};
    for (const auto& step : assess_request(state, next).steps) risk.finding.cure.then(step);
  }

  void inspect_size(const Workload& successor, const Decision& decision) {
    const Container& next_main =
        successor.containers.at(static_cast<std::size_t>(&main_ - workload_.containers.data()));
    const auto size = volume_->size_limit;
    const Bytes ours = work_out_size(successor, next_main, rules_).size;
    const bool is_too_large = !size || reaches_limit(*size, limit_);
    const auto report = [&](const char* code, Result result, const std::string& fault,
                            Bytes better) {
      // If a resize in place caused the fault, a new pod is enough to cure it.
      const bool by_webhook =
          decision.changes.size ||
          (size && is_too_large && !reaches_limit(*size, successor.memory_limit_of(next_main)));
      const Bytes target = by_webhook ? decision.size.value_or(better) : std::max(better, kMi);
      cure(add(code, result, std::format("Volume {} {}", in_quotes(volume_->name), fault), target),
           {.size = SizeChange{.volume = workload_.index_of(*volume_), .size = target}},
           by_webhook);
      if (size && !is_too_large && !by_webhook)
        risks_.back().finding.cure.then(offer_to_raise(pod_, rules_, target, webhooks_));
    };
    // The size is also the author's if the pod predates its size request or `existing: raise`.
    const bool is_authors =
        decision.reason == Reason::kAuthorSized ||
        (decision.reason == Reason::kResized && volume_ != workload_.our_volume());
    if (is_too_large && limit_ && !needs_ceiling(workload_, main_, *volume_, rules_)) return;
    if (!size) {
      report("uncapped", kFailed,
             limit_ ? "has no sizeLimit, so filling it can stop the container from restarting"
                    : "has no sizeLimit, so it can take all of the node's memory",
             limit_ ? shared_ceiling() : ours);
    } else if (is_too_large) {
      report("over-limit", kFailed,
             std::format("is not under {}, so filling it can stop restarts",
                         describe_limit(workload_, main_)),
             size_ceiling(*limit_));
    } else if (!is_page_aligned(*size)) {
      report("unaligned", kFailed, "is not page-aligned, so filling it gets the pod evicted",
             *size < kMi ? ours : whole_mebibytes(*size));
    } else if (is_far_below(*size, ours) && is_authors) {
      report("far-below", kNote, "has a hard-coded size far below what the pod would get", ours);
    } else if (platform_ != nullptr && size < ours && is_authors) {
      report("platform-sized", kNote,
             std::format("is {}'s own, of {}{}", platform_->title, describe_size(*size),
                         limit_ ? " against " + describe_limit(workload_, main_) : ""),
             ours);
    }
  }

  /// The ceiling for a volume that containers share. Each is charged for what it writes, so a cap
  /// taken from one container's limit could break the others.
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
    // The webhook does not cap a volume that two containers mount, so this cure must.
    if (!risks_.empty() && risks_.back().finding.result == kFailed)
      changes.size = {.volume = workload_.index_of(*volume_), .size = *risks_.back().size};
    const auto size = changes.size ? changes.size->size : volume_->size_limit;
    Risk& risk =
        add("partly-mounted", kFailed,
            std::format("Volume {} is not mounted in {}, so the containers do not share /dev/shm",
                        in_quotes(volume_->name), names),
            by_webhook ? decision.size : size);
    cure(risk, std::move(changes), by_webhook);
  }

  Risk& add(const char* code, Result result, std::string sentence, std::optional<Bytes> size) {
    return risks_.emplace_back(
        Finding{.code = code, .result = result, .sentence = std::move(sentence)},
        volume_ != nullptr ? volume_->size_limit : kRuntimeDefaultSize, size);
  }

  /// The next pod, treated as covered. The audit adds the step that brings in the webhook later, so
  /// that all its cures agree.
  [[nodiscard]] advice::NextPod next_pod() const {
    advice::NextPod next = next_pod_of(pod_, main_, webhooks_, kubectl_);
    next.coverage = advice::kCovered;
    return next;
  }

  /// Fills in the risk's cure. `changes` are the edits that would cure it without the webhook.
  void cure(Risk& risk, Changes changes, bool by_webhook) const {
    const cluster::Snapshot& snapshot = webhooks_.snapshot();
    const bool is_attainable = webhooks_.coverage(pod_).is_attainable();
    const auto recreation = advice::recreation_of(pod_, snapshot, kubectl_);
    advice::Step& step = risk.finding.cure;
    risk.webhook_fixes_it = by_webhook;
    // The volume of a notebook or a platform is out of its user's reach.
    const bool by_annotation = !by_webhook && changes.mounts.empty() &&
                               (pod_.owner.kind == "Notebook" || platform_ != nullptr);
    risk.cure_needs_webhook = is_attainable && (by_webhook || by_annotation);
    if (is_attainable && by_webhook) {
      step.then(with_rollout({recreation.how}, pod_, {}, recreation, snapshot));
      return;
    }
    advice::NextPod next = next_pod();
    next.size_source = risk.cure_needs_webhook ? SizeSource::kAnnotation
                       : changes.volume        ? SizeSource::kNewVolume
                                               : SizeSource::kSizeLimit;
    // Helpers are often injected, and a patch for a template must not name injected containers.
    std::erase_if(changes.mounts, [&](const MountAddition& mount) {
      const Container& container = workload_.containers[mount.container];
      return &container != &main_ && !works_beside_main(container);
    });
    joblib::add_variables(workload_, main_, rules_, changes);
    if (!changes.volume && !changes.mounts.empty()) {
      step.then(
          {std::format("Mount the volume at /dev/shm in each container{}, in {}.",
                       changes.variables.empty() ? "" : " and set " + describe_companions(changes),
                       recreation.edit)});
    }
    step.then(changes.volume || changes.size ? step_to_resize(*risk.size, next)
                                             : advice::Step{recreation.how});
    if (!risk.cure_needs_webhook)
      step = with_rollout(step, pod_, std::move(changes), recreation, snapshot);
  }

  const Pod& pod_;
  const Workload& workload_;
  const Container& main_;
  const Rules& rules_;
  const advice::Webhooks& webhooks_;
  const Kubectl& kubectl_;
  std::optional<Bytes> limit_;
  const Volume* volume_;    ///< The Memory emptyDir at the main container's /dev/shm.
  const Preset* platform_;  ///< The platform that mounted it, if one did.
  std::vector<Risk> risks_;
};

}  // namespace

advice::Step offer_to_raise(const Pod& pod, Rules rules, Bytes least,
                            const advice::Webhooks& webhooks) {
  // With `keep`, the setting would also begin to cap volumes that the admin wants left alone.
  if (rules.existing != Existing::kCap || pod.workload.size_request() ||
      !webhooks.coverage(pod).is_attainable()) {
    return {};
  }
  rules.existing = Existing::kRaise;
  const Decision raised = decide(advice::successor_of(pod, webhooks.snapshot()), rules);
  if (raised.reason != Reason::kResized || raised.size < least) return {};
  return {.text = std::format("If the size is not yours to change, the admin can set existing: "
                              "raise, and new pods that the webhook covers then get {}.",
                              format_quantity(*raised.size)),
          .values = {webhooks.setting(pod, "existing", "raise")}};
}

std::vector<Risk> find_risks(const Pod& pod, const Rules& rules, const advice::Webhooks& webhooks,
                             const Kubectl& kubectl) {
  const Container* main = find_main_container(pod.workload, rules);
  if (main == nullptr || find_exclusion(pod.workload, rules)) return {};
  return RiskFinder(pod, *main, rules, webhooks, kubectl).find();
}

}  // namespace shm_injector::audit
