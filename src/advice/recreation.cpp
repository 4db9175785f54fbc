#include "advice/recreation.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "shm_injector/platforms.h"
#include "shm_injector/text.h"

namespace shm_injector::advice {
namespace {

bool rolls_out(const cluster::Owner& owner) {
  return (owner.group == "apps" && owner.kind != "ReplicaSet") || owner.kind == "DeploymentConfig";
}

/// Whether Pod Security may have been tightened since the pod was created. That matters because a
/// StatefulSet deletes a pod before it learns that the next one is refused.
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
  const cluster::Rollout* rollout = snapshot.rollout_of(pod);
  if (rollout != nullptr && !rollout->obstacle.empty()) return rollout->obstacle;
  if (!may_be_refused_now(pod, snapshot)) return "";
  return "the namespace's Pod Security level may be newer than the pods, and may refuse new ones";
}

}  // namespace

Recreation recreation_of(const cluster::Pod& pod, const cluster::Snapshot& snapshot,
                         const Kubectl& kubectl) {
  for (const Preset* platform : platforms_of(pod.workload)) {
    if (platform->recreate.empty()) continue;
    return {std::format("With {}, {}.", platform->title, platform->recreate), platform->edit};
  }
  const std::string& kind = pod.owner.kind;
  if (kind == "Pod") {
    return {"Once its work is saved, create the pod again in the way that it was first made.",
            "the pod's manifest"};
  }
  if (kind == "Job") {
    return {"Let the Job finish, or submit it again. Deleting its pods could fail it for good.",
            "the Job's pod template"};
  }
  const auto edit = std::format("the {}'s pod template", kind);
  if (!rolls_out(pod.owner)) {
    return {
        std::format("Have the {} make new pods, in the way that its controller provides.", kind),
        edit};
  }
  if (kind == "StatefulSet" && (pod.health == cluster::Health::kCrashLooping ||
                                std::ranges::any_of(std::views::values(pod.histories),
                                                    &cluster::History::keeps_restarting))) {
    return {
        "Delete the pod, and the StatefulSet makes a new one. A rollout would wait for this one to "
        "be ready.",
        edit};
  }
  if (const auto obstacle = find_obstacle(pod, snapshot); !obstacle.empty()) {
    return {std::format("The {} needs new pods, but take care: {}.", kind, obstacle), edit};
  }
  // The command names the API group where another API might use the same kind.
  const auto group = pod.owner.group.contains('.') ? '.' + pod.owner.group : "";
  const auto command = [&](std::string_view program, std::string_view verb) {
    return std::format("{} -n {} {} {}", kubectl.shell_prefix(program),
                       shell_word(pod.namespace_name), verb,
                       shell_word(lowercase(kind) + group + '/' + pod.owner.name));
  };
  return {std::format("Have the {} roll out new pods.", kind), edit,
          kind == "DeploymentConfig" ? command("oc", "rollout latest")
                                     : command("kubectl", "rollout restart"),
          command("kubectl", "patch") + " -p "};
}

}  // namespace shm_injector::advice
