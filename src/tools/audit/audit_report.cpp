#include "tools/audit/audit_report.h"

#include <algorithm>
#include <format>
#include <map>
#include <tuple>
#include <utility>

#include "shm_injector/selection.h"
#include "tools/audit/fixes.h"
#include "tools/audit/misplaced_keys.h"

namespace shm_injector::audit {
namespace {

auto group_key(const Finding& finding) {
  return std::tuple(is_note(finding.risk.code), finding.namespace_name, finding.owner,
                    finding.risk.code, finding.detail(), finding.risk.current, finding.risk.size);
}

class Auditor {
 public:
  Auditor(Snapshot& snapshot, const std::optional<Policy>& preview, const Kubectl& kubectl,
          Level least_level)
      : snapshot_(snapshot),
        webhooks_(snapshot, preview),
        kubectl_(kubectl),
        least_level_(least_level) {}

  Report audit() && {
    for (const auto& pod : snapshot_.pods) judge_pod(pod);
    for (const auto& pod : snapshot_.failed_pods) judge_pod(pod);
    for (auto& finding : find_misplaced_keys(snapshot_))
      groups_.try_emplace(group_key(finding), finding);
    agree_on_labels();
    for (auto& [key, group] : groups_) {
      std::ranges::sort(group.finding.pods);
      if (group.example != nullptr) {
        group.finding.fix = suggest_fix(group.finding, *group.example, snapshot_, kubectl_);
      }
      report_.findings.push_back(std::move(group.finding));
    }
    const auto& releases = webhooks_.releases();
    report_.configuration_is_known =
        std::ranges::all_of(releases, &cluster::Release::policy_is_known);
    report_.pods = snapshot_.pods.size();
    report_.basis = releases.front().basis;
    report_.caveats = snapshot_.caveats;
    report_.unread = snapshot_.unread;
    if (report_.basis == Basis::kInstalled) {
      for (const auto& release : releases) report_.webhooks.push_back(release.registration.name);
    }
    return std::move(report_);
  }

 private:
  struct Group {
    Finding finding;
    const Pod* example = nullptr;
  };

  /// Each fix in a namespace asks for the highest level that any needs, so that none undoes
  /// another.
  void agree_on_labels() {
    std::map<std::string, Reach> highest;
    for (const auto& [key, group] : groups_) {
      const Reach& reach = group.finding.reach;
      if (reach.labels.empty()) continue;
      Reach& known = highest.try_emplace(group.finding.namespace_name, reach).first->second;
      if (reach.labelled_level > known.labelled_level) known = reach;
    }
    for (auto& [key, group] : groups_) {
      Reach& reach = group.finding.reach;
      if (!reach.labels.empty()) reach.labels = highest.at(group.finding.namespace_name).labels;
    }
  }

  /// `match.all` means every pod that the webhook is sent, and not the whole cluster.
  const Rules& rules_at(const Rules& configured, Level level, bool is_outside) {
    const auto [known, is_new] = rules_.try_emplace({&configured, level, is_outside}, configured);
    if (is_new) {
      known->second.match.all &= !is_outside;
      known->second = known->second.at(level);
    }
    return known->second;
  }

  void judge_pod(const Pod& pod) {
    const cluster::Release& release = webhooks_.release_for(pod);
    const Reach as_it_is = webhooks_.reach(pod);
    const auto rules = [&](Level level) -> const Rules& {
      return rules_at(release.policy.rules_for(pod.namespace_name), level, as_it_is.is_outside());
    };
    const Level level =
        std::max(webhooks_.level_of(pod), as_it_is.is_attainable() ? least_level_ : Level::kTrue);
    const Level needed = *std::ranges::find_if(kLevels, [&](Level each) {
      return each == Level::kAll || is_ml(pod.workload, rules(each));
    });

    auto risks = find_risks(pod, rules(level), snapshot_);
    if (needed == Level::kAuto && level < needed) {
      if (auto risk = find_unmatched(pod, rules(needed), snapshot_))
        risks.push_back(*std::move(risk));
    }
    if (auto risk = find_trouble(pod, rules(level), webhooks_, kubectl_))
      risks.push_back(*std::move(risk));
    const auto adds_volume = [](const Risk& risk) { return risk.changes.volume.has_value(); };
    if (!pod.next_mps_node.empty() && std::ranges::any_of(risks, adds_volume))
      risks = {describe_mps_risk(pod, snapshot_)};
    if (pod.health != cluster::Health::kFailed) {
      risks.append_range(find_misplaced_keys(pod));
      count_live_pod(pod, needed <= level, risks);
    }
    for (auto& risk : risks) add(pod, std::move(risk), webhooks_.reach(pod, needed, level));
  }

  void count_live_pod(const Pod& pod, bool counts_as_ml, const std::vector<Risk>& risks) {
    if (counts_as_ml) ++report_.ml_pods;
    if (!std::ranges::all_of(risks, is_note, &Risk::code)) ++report_.pods_at_risk;
    if (std::ranges::any_of(risks, is_unmatched, &Risk::code)) ++report_.unmatched_pods;
    if (pod.workload.annotation(keys::kFallback)) ++report_.fallback_pods;
  }

  void add(const Pod& pod, Risk risk, Reach reach) {
    const bool has_default_size = risk.changes.volume.has_value();
    if (has_default_size && pod.health != cluster::Health::kFine) ++report_.victims;
    Finding finding{.namespace_name = pod.namespace_name,
                    .owner = pod.owner,
                    .risk = std::move(risk),
                    .reach = std::move(reach),
                    .health = has_default_size ? pod.health : cluster::Health::kFine};
    auto key = group_key(finding);
    const auto [group, is_new] = groups_.try_emplace(std::move(key), std::move(finding), &pod);
    group->second.finding.pods.push_back(pod.name);
  }

  const Snapshot& snapshot_;
  advice::Webhooks webhooks_;
  const Kubectl& kubectl_;
  Level least_level_;
  std::map<std::tuple<const Rules*, Level, bool>, Rules> rules_;
  std::map<decltype(group_key({})), Group> groups_;
  Report report_;
};

}  // namespace

std::string Finding::detail() const {
  if (!risk.webhook_fixes_it || reach.cause == Cause::kPreview) return risk.sentence + '.';
  return std::format("{}: {}.", risk.sentence, reach.sentence);
}

Report judge(Snapshot snapshot, const std::optional<Policy>& preview, const Kubectl& kubectl,
             Level least_level) {
  for (Pod& pod : snapshot.pods) snapshot.place(pod);
  for (Pod& pod : snapshot.failed_pods) snapshot.place(pod);
  return Auditor(snapshot, preview, kubectl, least_level).audit();
}

}  // namespace shm_injector::audit
