#include "tools/top/top.h"

#include <algorithm>
#include <format>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "shm_injector/selection.h"
#include "tools/top/targets.h"

namespace shm_injector::top {
namespace {

auto sort_key(const Target& target) {
  const auto& usage = target.usage;
  const double share =
      usage ? static_cast<double>(usage->used) / static_cast<double>(usage->size) : -1;
  return std::tuple(-share, std::tie(target.pod.namespace_name, target.pod.name, target.volume));
}

std::string suggestion_text(const advice::Assessment& assessment) {
  using enum advice::Cure;
  if (assessment.cure == kEmptyVolume) return "a new pod";
  if (assessment.cure == kMoreMemory) return "a higher memory limit";
  if (assessment.cure == kNothing) return "-";
  const auto size = format_quantity(assessment.size);
  if (assessment.memory_limit) return size + ", with a higher memory limit";
  return assessment.size_max ? size + ", with a higher size.max" : size;
}

/// A /dev/shm that is merely small needs no cure here, since `audit` reports that.
bool needs_cure(const Target& target) {
  const auto condition = condition_of(target.state);
  return condition != advice::Condition::kFine && condition != advice::Condition::kSmall;
}

}  // namespace

report::Finding finding_of(const Target& target, const advice::Webhooks& webhooks,
                           const Kubectl& kubectl) {
  using enum report::Result;
  using report::or_null;
  const cluster::Pod& pod = target.pod;
  const auto& usage = target.usage;
  advice::Assessment assessment;
  std::string condition;
  advice::Step cure;
  if (needs_cure(target)) {
    const Container& container = pod.workload.containers.at(target.container);
    assessment = assess(target.state, next_pod_of(pod, container, webhooks, kubectl));
    condition = code_of(assessment.condition);
    // The row itself shows how full the volume is.
    if (assessment.condition != advice::Condition::kNearlyFull)
      cure.text = describe(target.state, assessment.condition);
    cure.then({assessment.paragraph()});
  }
  const auto limit = target.state.memory_limit;
  return {.code = condition.empty() ? "usage" : condition,
          .subject = pod.name,
          .result = !condition.empty() ? kFailed
                    : usage            ? kPassed
                    : pod.node.empty() ? kSkipped
                                       : kNotChecked,
          .sentence = target.why_unknown,
          .cure = cure,
          .row = {pod.name, usage ? usage->used_text() : "unknown",
                  usage ? describe_size(usage->size) : "-",
                  usage ? std::format("{}%", usage->percent()) : "-",
                  limit.transform(describe_size).value_or("none"),
                  target.age ? std::format("{}s", target.age->count()) : "-",
                  suggestion_text(assessment)},
          .fields = {{"namespace", pod.namespace_name},
                     {"name", pod.name},
                     {"node", or_null(pod.node)},
                     {"volume", or_null(target.volume)},
                     {"usedBytes", usage ? report::Json(usage->used) : report::Json()},
                     {"sizeBytes", usage ? report::Json(usage->size) : report::Json()},
                     {"percent", or_null(usage.transform(&Usage::percent))},
                     {"memoryLimitBytes", or_null(limit)},
                     {"ageSeconds", or_null(target.age.transform(&std::chrono::seconds::count))},
                     {"source", target.source},
                     {"unknown", or_null(target.why_unknown)},
                     {"condition", or_null(condition)},
                     {"suggestion", report::suggestion_json(assessment)},
                     {"advice", or_null(cure.text)}}};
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
    const Rules rules = at_level(webhooks.rules_for(read), Level::kAuto);
    for (auto& target : targets_in(pod, read, rules)) {
      if (target.volume.empty()) {
        if (!target.is_sandboxed() && is_ml(read.workload, rules))
          without_volume.push_back(std::move(target));
      } else if (target.is_sandboxed()) {
        target.why_unknown =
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
      result.caveats.emplace_back("You may not ask the kubelets, so df was run in each pod.");
    std::ranges::move(without_volume, std::back_inserter(targets));
    run_df(for_nodes, targets);
  }
  std::ranges::move(sandboxed, std::back_inserter(targets));
  std::ranges::sort(targets, {}, sort_key);
  for (const Target& target : targets) {
    if (target.pod.was_resized && needs_cure(target)) read_owner(connection, target.pod, snapshot);
    auto& finding =
        result.findings.emplace_back(finding_of(target, webhooks, connection.kubectl()));
    if (!within.empty()) continue;
    finding.subject.insert(0, target.pod.namespace_name + '/');
    finding.row.insert(finding.row.begin(), target.pod.namespace_name);
  }
  if (within.empty()) result.columns.insert(result.columns.begin(), "NAMESPACE");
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
