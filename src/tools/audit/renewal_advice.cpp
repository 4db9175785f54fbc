#include "tools/audit/renewal_advice.h"

#include <format>

#include "shm_injector/platforms.h"

namespace shm_injector::audit {
namespace {

bool rolls_out(const cluster::Owner& owner) {
  return (owner.group == "apps" && owner.kind != "ReplicaSet") || owner.kind == "DeploymentConfig";
}

/// A StatefulSet deletes a pod before it learns that the next one is refused.
bool may_be_refused_now(const cluster::Pod& pod, const cluster::Snapshot& snapshot) {
  constexpr std::string_view kEnforce = "pod-security.kubernetes.io/enforce";
  const auto in = snapshot.namespaces.find(pod.namespace_name);
  if (in == snapshot.namespaces.end()) return false;
  const auto level = in->second.labels.find(kEnforce);
  if (level == in->second.labels.end() || level->second == "privileged") return false;
  const auto set = in->second.labelled_by.find(kEnforce);
  return set == in->second.labelled_by.end() || pod.created <= set->second.latest;
}

std::string find_obstacle(const cluster::Pod& pod, const cluster::Snapshot& snapshot) {
  const cluster::Rollout* rollout = find_rollout(pod, snapshot);
  if (rollout != nullptr && !rollout->obstacle.empty()) return rollout->obstacle;
  if (!may_be_refused_now(pod, snapshot)) return "";
  return "the namespace's Pod Security level may be newer than the pods, and may refuse new ones";
}

}  // namespace

const cluster::Rollout* find_rollout(const cluster::Pod& pod, const cluster::Snapshot& snapshot) {
  const auto found = snapshot.rollouts.find({pod.namespace_name, pod.owner});
  return found == snapshot.rollouts.end() ? nullptr : &found->second;
}

std::optional<ByHand> find_way_by_hand(const cluster::Pod& pod, const cluster::Snapshot& snapshot) {
  for (const Preset* platform : platforms_of(pod.workload)) {
    if (platform->renew.empty()) continue;
    return {{std::format("With {}, {}.", platform->title, platform->renew), platform->edit}};
  }
  const std::string& kind = pod.owner.kind;
  if (kind == "Pod") {
    return {{"Once its work is saved, create the pod again in the way that it was first made.",
             "the pod's manifest"}};
  }
  if (kind == "Job") {
    return {{"Let the Job finish, or submit it again. Deleting its pods could fail it for good.",
             "the Job's manifest"}};
  }
  auto edit = std::format("the {}'s pod template", kind);
  if (!rolls_out(pod.owner)) {
    return {
        {std::format("Have the {} make new pods, in the way that its controller provides.", kind),
         std::move(edit)}};
  }
  const auto obstacle = find_obstacle(pod, snapshot);
  if (obstacle.empty()) return std::nullopt;
  return {
      {std::format("The {} needs new pods, but take care: {}.", kind, obstacle), std::move(edit)}};
}

}  // namespace shm_injector::audit
