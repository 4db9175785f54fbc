#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "advice/recreation.h"
#include "cluster/dry_runs.h"
#include "cluster/object_readers.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"
#include "support/progress.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {
namespace {

class AdmissionCheck {
 public:
  AdmissionCheck(const CheckInputs& inputs, DryRuns& dry_runs)
      : inputs_(inputs),
        dry_runs_(dry_runs),
        may_be_installed_(!inputs.snapshot.registrations ||
                          !inputs.snapshot.registrations->empty()) {}

  std::vector<Finding> run() && {
    const Progress progress("Pods tried");
    const bool has_workloads = !inputs_.affected_pods.empty();
    std::size_t tried = 0;
    for (const AffectedPod& affected : has_workloads ? inputs_.affected_pods : inputs_.samples) {
      progress.show(tried++);
      try_pod(affected);
    }
    auto results = std::ranges::to<std::vector>(std::views::values(groups_));
    if (!admitted_.empty() || results.empty()) {
      Finding& passed = results.emplace_back(blank_finding_);
      passed.result = Result::kPassed;
      passed.sentence = std::format(
          "{} admitted with our change, in your name and under today's namespace labels: {}.",
          has_workloads
              ? "Workloads whose pods are"
              : "No workload would be changed yet. Namespaces in which a sample ML pod is",
          admitted_.size());
    }
    if (inputs_.api_groups.contains("security.openshift.io") && !inputs_.affected_pods.empty()) {
      results.push_back(blank_finding_.unchecked(
          {.why = "OpenShift's SCCs judge by who asks, so they may admit your dry run and refuse a "
                  "controller's pod. The stock SCCs allow our volume; see that your own allow "
                  "emptyDir"}));
      results.back().result = Result::kWarning;
    }
    return results;
  }

 private:
  /// The opt-out keeps an installed webhook from making its own change to the pod.
  DryRuns::Answer send(const AffectedPod& affected, bool with_change) {
    constexpr std::size_t kKeptLetters = 40;
    Json pod = with_change ? affected.changed() : Json::parse(affected.manifest);
    auto name = affected.pod.owner.name.substr(0, kKeptLetters);
    // A policy may go by how a name begins, so the start of the owner's name is kept.
    name.erase(name.find_last_not_of("-.") + 1);
    pod["metadata"]["generateName"] = std::format("{}-check-", name.empty() ? "sample" : name);
    if (may_be_installed_ && (!with_change || inputs_.options.preview))
      pod["metadata"]["annotations"][keys::kInject] = "false";
    return dry_runs_.send({"pods", affected.pod.namespace_name}, std::move(pod));
  }

  /// Whether our webhook would leave the pod alone after all, because an earlier policy or webhook
  /// gives it a /dev/shm or a runtime class.
  [[nodiscard]] bool is_spared(const AffectedPod& affected, Workload admitted) const {
    admitted.annotations.erase(std::string(keys::kInject));
    return affected.changes.volume &&
           !decide(admitted, inputs_.rules_for(affected.pod)).changes.volume;
  }

  void try_pod(const AffectedPod& affected) {
    const auto with = send(affected, true);
    if (with) return void(admitted_.insert(affected.name()));
    if (!with.error().is_refusal())
      return void(add(blank_finding_.unchecked(with.error()), affected));
    const auto without = send(affected, false);
    if (without && is_spared(affected, cluster::read_pod(without->object).workload)) return;
    // The quota is checked last, so a pod that the quota refuses has passed every policy.
    const auto by_quota = [](const cluster::ApiError& error) {
      return error.is_forbidden() && glob_matches("exceeded quota: *, requested: *", error.cause());
    };
    if (without || (by_quota(without.error()) && !by_quota(with.error()))) {
      Finding failed = blank_finding_;
      failed.result = Result::kFailed;
      failed.sentence =
          std::format("{} refused with our change, and only with it: \"{}\".",
                      inputs_.affected_pods.empty() ? "A sample ML pod is" : "Such pods are",
                      with.error().cause());
      failed.cure.text =
          "Have that policy allow what the webhook adds. Or opt the workloads out, with the label "
          "shm-injector.io/inject=false on their pods.";
      Finding& group = add(failed, affected);
      if (!inputs_.affected_pods.empty()) add_opt_out(affected, group.cure);
      return;
    }
    Finding unchecked = blank_finding_.unchecked(without.error());
    if (without.error().is_refusal()) {
      unchecked.sentence = std::format("These pods are refused without our change too: \"{}\".",
                                       without.error().cause());
    }
    add(unchecked, affected);
  }

  /// Adds how to opt the workload out. A command is given only if a patch of the template would not
  /// be undone and would not lose a pod.
  void add_opt_out(const AffectedPod& affected, advice::Step& cure) {
    const cluster::Pod& pod = affected.pod;
    const auto recreation =
        advice::recreation_of(pod, inputs_.snapshot, inputs_.connection.kubectl());
    const auto say_once = [&](const std::string& sentence) {
      if (said_.emplace(&cure, sentence).second) cure.then({sentence});
    };
    const Json patch = {
        {"spec", {{"template", {{"metadata", {{"labels", {{keys::kInject, "false"}}}}}}}}}};
    if (pod.owner.kind == "CronJob") {
      cure.commands.push_back(
          std::format("{} -n {} patch {} -p {}", inputs_.connection.kubectl().shell_prefix(),
                      shell_word(pod.namespace_name), shell_word("cronjob/" + pod.owner.name),
                      shell_word(one_line({{"spec", {{"jobTemplate", patch}}}}))));
    } else if (recreation.patch_command.empty() || inputs_.snapshot.rollout_of(pod) == nullptr) {
      say_once(std::format("For a {}, put the label in {}.", pod.owner.kind, recreation.edit));
    } else {
      say_once("A patch restarts the pods, except those of a CronJob.");
      cure.commands.push_back(recreation.patch_command + shell_word(one_line(patch)));
    }
  }

  /// Workloads with the same outcome share one finding.
  Finding& add(const Finding& result, const AffectedPod& affected) {
    Finding& group = groups_.try_emplace({result.result, result.sentence}, result).first->second;
    group.workloads.insert(affected.name());
    return group;
  }

  const CheckInputs& inputs_;
  DryRuns& dry_runs_;
  bool may_be_installed_;
  std::set<std::pair<const advice::Step*, std::string>> said_;
  Finding blank_finding_{.code = "admission", .subject = "The cluster admits the changed pods"};
  std::set<WorkloadName> admitted_;
  std::map<std::pair<Result, std::string>, Finding> groups_;
};

}  // namespace

std::vector<Finding> check_admission(const CheckInputs& inputs, DryRuns& dry_runs) {
  return AdmissionCheck(inputs, dry_runs).run();
}

}  // namespace shm_injector::check
