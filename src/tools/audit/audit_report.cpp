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
  Auditor(Snapshot& snapshot, const std::optional<Policy>& preview, Level least_level)
      : snapshot_(snapshot),
        releases_(find_releases(snapshot, preview)),
        least_level_(least_level) {}

  Report audit(const Kubectl& kubectl) && {
    for (const auto& pod : snapshot_.pods) judge_pod(pod);
    for (const auto& pod : snapshot_.failed_pods) judge_pod(pod);
    for (auto& finding : find_misplaced_keys(snapshot_))
      groups_.try_emplace(group_key(finding), finding);
    agree_on_labels();
    for (auto& [key, group] : groups_) {
      std::ranges::sort(group.finding.pods);
      if (group.example != nullptr) {
        group.finding.fix = suggest_fix(group.finding, *group.example, snapshot_, kubectl);
      }
      report_.findings.push_back(std::move(group.finding));
    }
    report_.configuration_is_known = std::ranges::all_of(releases_, &Release::policy_is_known);
    report_.pods = snapshot_.pods.size();
    report_.basis = releases_.front().basis;
    report_.caveats = snapshot_.caveats;
    if (report_.basis == Basis::kInstalled) {
      for (const auto& release : releases_) report_.webhooks.push_back(release.registration.name);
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

  /// Of several releases, the first whose selectors let the pod in; or else the first.
  [[nodiscard]] const Release& release_for(const Pod& pod, const Namespace* in) const {
    if (releases_.size() == 1) return releases_.front();
    const auto found = std::ranges::find_if(releases_, [&](const Release& release) {
      return !find_reach(pod, in, release).is_outside();
    });
    return found == releases_.end() ? releases_.front() : *found;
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
    const auto found = snapshot_.namespaces.find(pod.namespace_name);
    const Namespace* in = found == snapshot_.namespaces.end() ? nullptr : &found->second;
    const Release& release = release_for(pod, in);
    const Reach as_it_is = find_reach(pod, in, release);
    const auto rules = [&](Level level) -> const Rules& {
      return rules_at(release.policy.rules_for(pod.namespace_name), level, as_it_is.is_outside());
    };
    const cluster::Entry* entry = in != nullptr ? release.entry_for(in->labels) : nullptr;
    const Level level = std::max(entry != nullptr ? entry->level : Level::kTrue,
                                 as_it_is.is_attainable() ? least_level_ : Level::kTrue);
    const Level needed = *std::ranges::find_if(kLevels, [&](Level each) {
      return each == Level::kAll || is_ml(pod.workload, rules(each));
    });

    auto risks = find_risks(pod, rules(level));
    if (needed == Level::kAuto && level < needed) {
      if (auto risk = find_unmatched(pod, rules(needed))) risks.push_back(*std::move(risk));
    }
    if (pod.health != cluster::Health::kFailed) {
      risks.append_range(find_misplaced_keys(pod));
      count_live_pod(pod, needed <= level, risks);
    }
    for (auto& risk : risks) add(pod, std::move(risk), find_reach(pod, in, release, needed, level));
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
  std::vector<Release> releases_;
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
  return Auditor(snapshot, preview, least_level).audit(kubectl);
}

}  // namespace shm_injector::audit
