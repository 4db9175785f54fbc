#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "tools/audit/risks.h"

namespace shm_injector::audit {
namespace {

using report::Json;

/// A strategic merge patch for a pod's spec. It goes by names, since other webhooks give a pod
/// containers and volumes that its template does not have.
Json merge_patch(const Workload& workload, const Changes& changes) {
  Json spec = Json::object();
  const auto set_volume = [&](const std::string& name, Bytes size) {
    const Json empty_dir = {{"medium", "Memory"}, {"sizeLimit", format_quantity(size)}};
    spec["volumes"].push_back({{"name", name}, {"emptyDir", empty_dir}});
  };
  if (changes.volume) set_volume(changes.volume->name, changes.volume->size);
  if (changes.size) set_volume(workload.volumes.at(changes.size->volume).name, changes.size->size);
  std::map<std::size_t, Json> additions;
  for (const auto& mount : changes.mounts) {
    additions[mount.container]["volumeMounts"].push_back(
        {{"name", mount.volume}, {"mountPath", keys::kShmPath}});
  }
  for (const auto& [container, name, value] : changes.variables)
    additions[container]["env"].push_back({{"name", name}, {"value", value}});
  for (const auto& [index, fields] : additions) {
    const Container& container = workload.containers.at(index);
    Json entry = {{"name", container.name}};
    entry.update(fields);
    spec[container.is_init ? "initContainers" : "containers"].push_back(std::move(entry));
  }
  return spec;
}

}  // namespace

advice::Step with_rollout(advice::Step step, const Pod& pod, Changes changes,
                          const advice::Recreation& recreation, const cluster::Snapshot& snapshot) {
  if (recreation.restart_command.empty()) return step;
  const cluster::Rollout* rollout = snapshot.rollout_of(pod);
  if (rollout == nullptr) {
    step.then(
        {std::format("The {} was not read; if an operator owns it, make the change there instead.",
                     pod.owner.kind)});
  }
  if (changes.empty()) return step.then({.commands = {recreation.restart_command}});

  // A patch that names a container which another webhook injects would be refused.
  const auto is_injected = [&](const auto& addition) {
    return rollout != nullptr && !rollout->containers.empty() &&
           !rollout->containers.contains(pod.workload.containers.at(addition.container).name);
  };
  std::erase_if(changes.variables, is_injected);
  if (std::erase_if(changes.mounts, is_injected) > 0 && changes.mounts.empty()) {
    return {
        "Another webhook injects the containers that lack the mount, so add it in its settings."};
  }
  const Json patch = {{"spec", {{"template", {{"spec", merge_patch(pod.workload, changes)}}}}}};
  return step.then(
      {.text = "The patch does all this, and so restarts the pods.",
       .commands = {recreation.patch_command + shell_word(patch.dump(-1, ' ', true))}});
}

}  // namespace shm_injector::audit
