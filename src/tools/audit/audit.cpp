#include "tools/audit/audit.h"

#include <algorithm>
#include <format>
#include <map>
#include <tuple>
#include <utility>

#include "shm_injector/selection.h"
#include "tools/audit/misplaced_keys.h"
#include "tools/audit/risks.h"

namespace shm_injector::audit {
namespace {

using advice::Coverage;
using cluster::Health;
using report::or_null;
using report::WorkloadName;

/// The pods of one owner that have the same risk for the same cause.
struct Group {
  WorkloadName workload;
  Risk risk;
  Coverage coverage;
  std::string_view victim;
  std::vector<std::string> pods;

  [[nodiscard]] auto key() const {
    const Finding& finding = risk.finding;
    return std::tuple(finding.result == Result::kNote, workload, finding.code, finding.sentence,
                      risk.current, risk.size);
  }
};

Finding finding_of(Group group) {
  const auto& [namespace_name, owner] = group.workload;
  const Risk& risk = group.risk;
  Finding finding = risk.finding;
  const auto name = owner.kind + '/' + owner.name;
  const std::string level = finding.result == Result::kNote ? "note" : "risk";
  const auto* none = risk.current || risk.size ? "no limit" : "-";
  std::ranges::sort(group.pods);
  finding.subject = name + " in " + namespace_name;
  finding.row = {namespace_name,
                 name,
                 std::to_string(group.pods.size()),
                 level,
                 finding.code,
                 finding.cause.empty() ? "-" : finding.cause,
                 risk.current.transform(describe_size).value_or(none),
                 risk.size.transform(format_quantity).value_or(none)};
  finding.fields = {{"namespace", namespace_name},
                    {"owner", {{"kind", owner.kind}, {"name", owner.name}}},
                    {"pods", group.pods},
                    {"level", level},
                    {"code", finding.code},
                    {"cause", or_null(finding.cause)},
                    {"victim", or_null(group.victim)},
                    {"detail", finding.sentence},
                    {"current", or_null(risk.current.transform(format_quantity))},
                    {"size", or_null(risk.size.transform(format_quantity))},
                    {"advice", finding.cure.text},
                    {"values", finding.cure.values},
                    {"commands", finding.cure.commands}};
  return finding;
}

class Auditor {
 public:
  Auditor(cluster::Snapshot& snapshot, const std::optional<Policy>& preview, const Kubectl& kubectl,
          Level least_level)
      : snapshot_(snapshot),
        webhooks_(snapshot, preview),
        kubectl_(kubectl),
        least_level_(least_level) {}

  report::Report audit() && {
    for (const auto& pod : snapshot_.pods) judge_pod(pod);
    for (const auto& pod : snapshot_.failed_pods) judge_pod(pod);
    for (auto& [holder, risk] : find_misplaced_keys(snapshot_)) add({holder, std::move(risk)});
    report::Report result = sum_up();
    for (auto& [key, group] : groups_) {
      if (group.risk.cure_needs_webhook) add_step_to_cover(group);
      result.findings.push_back(finding_of(std::move(group)));
    }
    result.add_unread(snapshot_.unread);
    return result;
  }

 private:
  /// `match.all` means every pod that the webhook is sent, and not the whole cluster.
  const Rules& rules_at(const Rules& configured, Level level, bool is_outside) {
    const auto [known, is_new] = rules_.try_emplace({&configured, level, is_outside}, configured);
    if (is_new) {
      known->second.match.all &= !is_outside;
      known->second = at_level(known->second, level);
    }
    return known->second;
  }

  void judge_pod(const Pod& pod) {
    const cluster::Release& release = webhooks_.release_for(pod);
    const Coverage current_coverage = webhooks_.coverage(pod);
    const auto rules = [&](Level level) -> const Rules& {
      return rules_at(release.policy.rules_for(pod.namespace_name), level,
                      current_coverage.is_outside());
    };
    const Level level = std::max(webhooks_.level_of(pod),
                                 current_coverage.is_attainable() ? least_level_ : Level::kTrue);
    const Level needed = *std::ranges::find_if(kLevels, [&](Level each) {
      return each == Level::kAll || is_ml(pod.workload, rules(each));
    });

    auto risks = find_risks(pod, rules(level), webhooks_, kubectl_);
    bool is_unmatched =
        needed == Level::kAuto && level < needed && add_unmatched(pod, rules(needed), risks);
    if (auto risk = find_trouble(pod, rules(level), webhooks_, kubectl_))
      risks.push_back(*std::move(risk));
    if (!pod.next_mps_node.empty() && std::ranges::any_of(risks, &Risk::has_default_size)) {
      risks = {describe_mps_risk(pod)};
      is_unmatched = false;
    }
    if (pod.health != Health::kFailed) {
      risks.append_range(find_misplaced_keys(pod));
      const auto is_risk = [](const Risk& risk) { return risk.finding.result == Result::kFailed; };
      if (needed <= level) ++ml_pods_;
      if (std::ranges::any_of(risks, is_risk)) ++pods_at_risk_;
      if (is_unmatched) ++unmatched_pods_;
      if (pod.workload.annotation(keys::kByFallbackPolicy)) ++fallback_pods_;
    }
    for (auto& risk : risks) {
      Group group{
          {pod.namespace_name, pod.owner}, std::move(risk), webhooks_.coverage(pod, needed, level)};
      if (group.risk.has_default_size && pod.health != Health::kFine) {
        group.victim = pod.health == Health::kFailed ? "failed" : "crash-looping";
        ++victims_;
      }
      add(std::move(group)).pods.push_back(pod.name);
    }
  }

  /// For a pod that is not ML at its present level, adds a note on what the `wider` rules would fix
  /// in it. Returns whether there is such a fix.
  bool add_unmatched(const Pod& pod, const Rules& wider, std::vector<Risk>& risks) const {
    auto found = find_risks(pod, wider, webhooks_, kubectl_);
    const auto fixed = std::ranges::find_if(found, &Risk::webhook_fixes_it);
    if (fixed == found.end()) return false;
    Risk& risk = risks.emplace_back(std::move(*fixed));
    if (pod.health == Health::kFailed) return true;
    const bool has_accelerator =
        accelerator_count(*find_main_container(pod.workload, wider), wider) > 0;
    risk.finding.code = has_accelerator ? "unmatched-accelerator" : "unmatched";
    risk.finding.result = Result::kNote;
    risk.finding.sentence +=
        std::format(". No label or rule marks the pod as ML, but the level auto would take it ({})",
                    find_match(pod.workload, wider).value());
    risk.webhook_fixes_it = false;
    return true;
  }

  [[nodiscard]] Risk describe_mps_risk(const Pod& pod) const {
    const advice::NextPod next{.size_source = advice::SizeSource::kPlacement,
                               .recreation = advice::recreation_of(pod, snapshot_, kubectl_)};
    return {{.code = "mps-node",
             .result = Result::kNote,
             .sentence = "The pod has the default 64Mi of /dev/shm, since it could land on node " +
                         pod.next_mps_node,
             .cure = step_to_resize(0, next)}};
  }

  Group& add(Group group) {
    const Coverage& coverage = group.coverage;
    Finding& finding = group.risk.finding;
    if (group.risk.webhook_fixes_it) {
      finding.cause = code_of(coverage.cause);
      if (coverage.cause != advice::MissCause::kPreview)
        finding.sentence += ": " + coverage.sentence;
    }
    finding.sentence += '.';
    if (!coverage.labels.empty()) {
      Coverage& known =
          highest_coverage_.try_emplace(group.workload.namespace_name, coverage).first->second;
      if (coverage.labelled_level > known.labelled_level) known = coverage;
    }
    auto key = group.key();
    return groups_.try_emplace(std::move(key), std::move(group)).first->second;
  }

  /// All the cures in a namespace ask for the highest level that any of them needs, so that one
  /// cure does not undo another.
  void add_step_to_cover(Group& group) const {
    const std::string& namespace_name = group.workload.namespace_name;
    Coverage& coverage = group.coverage;
    if (!coverage.labels.empty()) {
      coverage.labels = highest_coverage_.at(namespace_name).labels;
      coverage.labelled_level = highest_coverage_.at(namespace_name).labelled_level;
    }
    advice::Step step = step_to_cover(coverage, namespace_name, kubectl_);
    if (group.risk.webhook_fixes_it && coverage.cause == advice::MissCause::kCallFailed)
      step.then({"Check that the webhook is ready."});
    group.risk.finding.cure = step.then(group.risk.finding.cure);
  }

  [[nodiscard]] report::Report sum_up() const {
    const auto& releases = webhooks_.releases();
    const cluster::RulesSource rules_source = releases.front().rules_source;
    const bool is_known = std::ranges::all_of(releases, &cluster::Release::policy_is_known);
    report::Report result{
        .remarks = {std::string(describe_rules_source(rules_source))},
        .columns = {"NAMESPACE", "OWNER", "PODS", "LEVEL", "FINDING", "CAUSE", "NOW", "WOULD GET"},
        .closing = {std::format("Pods: {} live, {} ML, {} at risk.", snapshot_.pods.size(),
                                ml_pods_, pods_at_risk_)},
        .caveats = snapshot_.caveats,
        .fields = {{"basis", code_of(rules_source)},
                   {"configurationKnown", is_known},
                   {"webhooks", report::Json::array()},
                   {"pods", snapshot_.pods.size()},
                   {"mlPods", ml_pods_},
                   {"podsAtRisk", pods_at_risk_},
                   {"unmatchedPods", unmatched_pods_},
                   {"victims", victims_},
                   {"fallbackPods", fallback_pods_}},
        .list_name = "findings"};
    if (rules_source == cluster::RulesSource::kInstalled) {
      for (const auto& each : releases) result.fields["webhooks"].push_back(each.registration.name);
    }
    const auto count = [&](std::size_t pods, std::string_view which) {
      if (pods > 0) result.closing.push_back(std::format("Pods {}: {}.", which, pods));
    };
    count(victims_, "with 64Mi that have failed or are crash-looping");
    count(unmatched_pods_, "that are not marked as ML, but that the level auto would help");
    count(fallback_pods_, "that the fallback policy patched while the webhook was down");
    if (pods_at_risk_ == 0 && !is_known) {
      result.closing.emplace_back(
          "The webhook's configuration could not be read, so this count rests on the defaults, and "
          "misses any pod that only that configuration marks as ML. Give it with --config to be "
          "sure.");
    }
    return result;
  }

  const cluster::Snapshot& snapshot_;
  advice::Webhooks webhooks_;
  const Kubectl& kubectl_;
  Level least_level_;
  std::map<std::tuple<const Rules*, Level, bool>, Rules> rules_;
  std::map<decltype(Group{}.key()), Group> groups_;  ///< Risks before notes, then by owner.
  /// For each namespace, the coverage that asks for the highest level.
  std::map<std::string, Coverage> highest_coverage_;
  std::size_t ml_pods_ = 0;
  std::size_t pods_at_risk_ = 0;
  std::size_t unmatched_pods_ = 0;
  std::size_t victims_ = 0;
  std::size_t fallback_pods_ = 0;
};

}  // namespace

report::Report judge(cluster::Snapshot snapshot, const std::optional<Policy>& preview,
                     const Kubectl& kubectl, Level least_level) {
  for (Pod& pod : snapshot.pods) snapshot.place(pod);
  for (Pod& pod : snapshot.failed_pods) snapshot.place(pod);
  return Auditor(snapshot, preview, kubectl, least_level).audit();
}

}  // namespace shm_injector::audit
