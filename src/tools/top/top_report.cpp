#include "tools/top/top_report.h"

#include <algorithm>
#include <format>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "advice/steps.h"
#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "shm_injector/selection.h"
#include "tools/top/sources.h"
#include "tools/top/targets.h"

namespace shm_injector::top {
namespace {

auto place_in_order(const Row& row) {
  const double share =
      row.usage ? static_cast<double>(row.usage->used) / static_cast<double>(row.usage->size) : -1;
  return std::tuple(-share, std::tie(row.namespace_name, row.name, row.volume));
}

}  // namespace

void advise(Target& target, const advice::Webhooks& webhooks, const Kubectl& kubectl) {
  const cluster::Pod& pod = target.pod;
  const Container& container = pod.workload.containers.at(target.container);
  const auto prospect = prospect_of(pod, container, webhooks, kubectl.shell_prefix());
  Row& row = target.row;
  row.assessment = assess(target.situation, prospect.outlook);
  auto steps = steps_for(target.situation, row.assessment, prospect);
  // The row itself shows how full the volume is.
  if (row.assessment.condition != advice::Condition::kNearlyFull) {
    steps.insert(steps.begin(), {.text = describe(target.situation, row.assessment.condition)});
  }
  row.advice = as_paragraph(steps);
}

report::Report measure(cluster::Connection& connection, const Query& query) {
  const auto within = connection.namespace_of(query.scope);
  cluster::Snapshot snapshot;
  read_installation(connection, within, cluster::IfMissing::kThrow, snapshot);
  const advice::Webhooks webhooks(snapshot);

  std::vector<Target> targets;
  std::vector<Target> without_volume;
  std::vector<Target> sandboxed;
  const auto take = [&](JsonView pod) {
    const auto read = cluster::read_pod(pod);
    const Rules rules = webhooks.rules_for(read).at(Level::kAuto);
    for (auto& target : targets_in(pod, read, rules)) {
      if (target.row.volume.empty()) {
        if (!target.is_sandboxed() && is_ml(read.workload, rules))
          without_volume.push_back(std::move(target));
      } else if (target.is_sandboxed()) {
        target.row.why_unknown =
            "The use cannot be seen, since Kata and gVisor keep a /dev/shm of their own inside the "
            "sandbox.";
        sandboxed.push_back(std::move(target));
      } else {
        targets.push_back(std::move(target));
      }
    }
  };
  std::vector<cluster::Unread> unread;
  connection.list(
      cluster::pods_in(within, "status.phase!=Succeeded,status.phase!=Failed", query.selector),
      take, unread);
  // The settings only shape the advice. But with no pod, the namespace may not even exist.
  const bool has_pods = !targets.empty() || !without_volume.empty() || !sandboxed.empty();
  if (!has_pods && !within.empty() && !snapshot.namespaces.contains(within))
    unread.append_range(snapshot.unread);

  report::Report result{
      .columns = {"NAME", "USED", "SIZE", "USE%", "MEMORY LIMIT", "AGE", "SUGGESTED"},
      .list_name = "pods"};
  Kubectl for_nodes = connection.kubectl();
  if (query.node_timeout.count() > 0)
    for_nodes.timeout = std::min(query.node_timeout, for_nodes.deadline());
  cluster::ApiAccess to_nodes = connection.access();
  to_nodes.timeout = for_nodes.deadline();
  if (query.exec || !ask_kubelets(to_nodes, targets)) {
    if (!query.exec)
      result.remarks.emplace_back("You may not ask the kubelets, so df was run in each pod.");
    std::ranges::move(without_volume, std::back_inserter(targets));
    run_df(for_nodes, targets);
  }
  std::ranges::move(sandboxed, std::back_inserter(targets));
  std::ranges::sort(targets, {}, [](const Target& each) { return place_in_order(each.row); });
  for (auto& target : targets) {
    const auto condition = advice::assess(target.situation).condition;
    // That 64Mi is small is for audit to say.
    if (condition != advice::Condition::kFine && condition != advice::Condition::kSmall) {
      if (target.pod.was_resized) read_owner(connection, target.pod, snapshot);
      advise(target, webhooks, connection.kubectl());
    }
    result.findings.push_back(present(target.row, within.empty()));
  }
  if (within.empty()) result.columns.insert(result.columns.begin(), "NAMESPACE");
  result.fields["caveats"] = result.remarks;
  for (const auto& each : unread) result.fields["caveats"].push_back(each.sentence());
  result.add_unread(unread);
  if (targets.empty()) {
    result.remarks.push_back(
        std::format("No running pod with a memory volume at /dev/shm was found{}",
                    query.exec ? ", and no ML pod without one."
                               : ". --exec also shows ML pods that have the default 64Mi."));
  }
  return result;
}

}  // namespace shm_injector::top
