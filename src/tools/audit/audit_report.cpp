#include "tools/audit/audit_report.h"

#include <algorithm>
#include <format>
#include <map>
#include <tuple>
#include <utility>

#include "shm_injector/selection.h"
#include "tools/audit/fixes.h"

namespace shm_injector::audit {
namespace {

auto group_key(const Finding& finding) {
  return std::tuple(is_note(finding.risk.code), finding.namespace_name, finding.owner,
                    finding.risk.code, finding.detail(), finding.risk.current, finding.risk.size);
}

class Auditor {
 public:
  Auditor(Snapshot& snapshot, const std::optional<Policy>& preview)
      : snapshot_(snapshot), releases_(find_releases(snapshot, preview)) {}

  Report audit(const Kubectl& kubectl) && {
    for (const auto& pod : snapshot_.pods) judge_pod(pod);
    for (auto& [key, group] : groups_) {
      std::ranges::sort(group.finding.pods);
      group.finding.fix = suggest_fix(group.finding, group.example->workload, kubectl);
      report_.findings.push_back(std::move(group.finding));
    }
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

  /// Of several releases, the first whose selectors let the pod in; or else the first.
  [[nodiscard]] std::pair<const Release*, Reach> release_for(const Pod& pod) const {
    const auto found = snapshot_.namespaces.find(pod.namespace_name);
    const Namespace* in = found == snapshot_.namespaces.end() ? nullptr : &found->second;
    for (const auto& release : releases_) {
      Reach reach = find_reach(pod, in, release);
      if (!reach.is_outside() || releases_.size() == 1) return {&release, std::move(reach)};
    }
    return {&releases_.front(), find_reach(pod, in, releases_.front())};
  }

  void judge_pod(const Pod& pod) {
    const auto [release, reach] = release_for(pod);
    const Rules* rules = &release->policy.rules_for(pod.namespace_name);
    // "Every pod" means every pod that the webhook is sent, not the whole cluster.
    std::optional<Rules> narrowed;
    if (rules->match.all && reach.is_outside()) {
      narrowed.emplace(*rules).match.all = false;
      rules = &*narrowed;
    }
    if (is_ml(pod.workload, *rules)) ++report_.ml_pods;

    bool at_risk = false;
    for (auto& risk : find_risks(pod, *rules)) {
      at_risk |= !is_note(risk.code);
      Finding finding{.namespace_name = pod.namespace_name,
                      .owner = pod.owner,
                      .risk = std::move(risk),
                      .reach = reach};
      auto key = group_key(finding);
      const auto [group, is_new] = groups_.try_emplace(std::move(key), std::move(finding), &pod);
      group->second.finding.pods.push_back(pod.name);
    }
    if (at_risk) ++report_.pods_at_risk;
  }

  const Snapshot& snapshot_;
  std::vector<Release> releases_;
  std::map<decltype(group_key({})), Group> groups_;
  Report report_;
};

}  // namespace

std::string Finding::detail() const {
  if (!risk.webhook_fixes_it || reach.cause == Cause::kPreview) return risk.sentence + '.';
  return std::format("{}: {}.", risk.sentence, reach.sentence);
}

Report judge(Snapshot snapshot, const std::optional<Policy>& preview, const Kubectl& kubectl) {
  return Auditor(snapshot, preview).audit(kubectl);
}

}  // namespace shm_injector::audit
