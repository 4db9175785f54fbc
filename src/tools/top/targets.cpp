#include "tools/top/targets.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include "cluster/object_readers.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector::top {
namespace {

std::set<std::string_view> running_containers(JsonView pod) {
  std::set<std::string_view> names;
  for (const std::string_view list : {"containerStatuses", "initContainerStatuses"}) {
    pod["status"][list].for_each_item([&](JsonView status) {
      if (status["state"]["running"].present()) names.insert(status["name"].string());
    });
  }
  return names;
}

/// The name of the volume at /dev/shm. It is an empty string for the runtime's default, and nullopt
/// if /dev/shm is not the pod's own memory.
std::optional<std::string> volume_seen_by(const Container& container, const Workload& workload,
                                          const Rules& rules) {
  if (const Volume* volume = workload.memory_volume_of(container)) return volume->name;
  if (container.shm_mount() != nullptr || advice::has_shm_of_node(workload, container, rules))
    return std::nullopt;
  return "";
}

/// The kubelet knows a static pod by another UID than the API server does.
std::string uid_on_node(JsonView metadata) {
  const auto of_static_pod = metadata["annotations"]["kubernetes.io/config.mirror"];
  return cluster::name_in(of_static_pod.present() ? of_static_pod : metadata["uid"]);
}

}  // namespace

bool Target::is_sandboxed() const {
  static const std::vector<std::string> classes = {"*kata*", "*gvisor*", "*runsc*"};
  return any_glob_matches(classes, pod.workload.runtime_class);
}

std::vector<Target> targets_in(JsonView pod, const cluster::Pod& read, const Rules& rules) {
  const Workload& workload = read.workload;
  const Container* main = find_main_container(workload, rules);
  const auto running = running_containers(pod);

  std::vector<Target> targets;
  const auto add = [&](const Container& container) {
    const auto volume = volume_seen_by(container, workload, rules);
    if (!volume) return;
    auto target = std::ranges::find(targets, *volume, &Target::volume);
    if (target == targets.end()) {
      if (volume->empty() && &container != main) return;
      const auto index = static_cast<std::size_t>(&container - workload.containers.data());
      target = targets.insert(target, {read, uid_on_node(pod["metadata"]), *volume, index,
                                       advice::shm_state_of(read, container)});
    }
    if (running.contains(container.name)) target->containers.push_back(container.name);
  };
  if (main != nullptr) add(*main);
  for (const auto& container : workload.containers) {
    if (&container != main) add(container);
  }
  return targets;
}

}  // namespace shm_injector::top
