#include "cluster/snapshot.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "cluster/mps_nodes.h"
#include "cluster/object_readers.h"

namespace shm_injector::cluster {
namespace {

constexpr std::string_view kConfigAnnotation = "shm-injector.io/config";

void add_pod(JsonView object, Snapshot& snapshot) {
  if (is_live(object)) return snapshot.pods.push_back(read_pod(object));
  if (read_health(object) != Health::kFailed || object["metadata"]["deletionTimestamp"].present())
    return;
  Pod pod = read_pod(object);
  if (!std::ranges::all_of(pod.workload.containers, &Container::shm_mount) ||
      std::ranges::any_of(std::views::values(pod.histories), &History::was_oom_killed)) {
    snapshot.failed_pods.push_back(std::move(pod));
  }
}

}  // namespace

bool is_live(JsonView pod) {
  const auto phase = pod["status"]["phase"].string();
  return phase != "Succeeded" && phase != "Failed" &&
         !pod["metadata"]["deletionTimestamp"].present();
}

History Pod::history_of(std::string_view container) const {
  const auto found = histories.find(container);
  return found == histories.end() ? History{} : found->second;
}

const Namespace* Snapshot::namespace_of(const Pod& pod) const {
  const auto found = namespaces.find(pod.namespace_name);
  return found == namespaces.end() ? nullptr : &found->second;
}

const Rollout* Snapshot::rollout_of(const Pod& pod) const {
  const auto found = rollouts.find({pod.namespace_name, pod.owner});
  return found == rollouts.end() ? nullptr : &found->second;
}

void Snapshot::place(Pod& pod) const {
  Workload& workload = pod.workload;
  workload.mps_node = mps_nodes.find_for(workload);
  // The scheduler set the node name, so the next pod will be created without it.
  auto node_name = std::exchange(workload.placement.node_name, "");
  pod.next_mps_node = mps_nodes.find_for(workload);
  workload.placement.node_name = std::move(node_name);
}

void Snapshot::add(std::string_view kind, JsonView object) {
  const auto metadata = object["metadata"];
  try {
    if (kind == "Pod") add_pod(object, *this);
    for (const auto& type : kTemplateHolders) {
      if (type.kind == kind) read_template_holder(type, object, *this);
    }
    if (kind == "Pod" || kind == "Deployment") add_carrier(kind, object);
    if (kind == "Namespace") namespaces[name_in(metadata["name"])] = read_namespace(metadata);
    if (auto node = kind == "Node" ? read_mps_node(object) : std::nullopt)
      mps_nodes.put(*std::move(node));
    if (kind == "LimitRange")
      limit_ranges[namespace_in(metadata)].push_back(read_limit_range(object));
    if (kind == "MutatingWebhookConfiguration") {
      if (!registrations) registrations.emplace();
      if (auto ours = read_registration(object)) registrations->push_back(*std::move(ours));
    }
  } catch (const ShapeError& error) {
    throw ShapeError(std::format("{} {}: {}", kind, name_in(metadata["name"]), error.what()));
  }
}

void Snapshot::add_carrier(std::string_view kind, JsonView object) {
  const bool is_pod = kind == "Pod";
  const auto metadata = object["metadata"];
  const auto pod = is_pod ? object : object["spec"]["template"];
  const auto config = pod["metadata"]["annotations"][kConfigAnnotation];
  if (!config.present() || !is_live(object) ||
      metadata["labels"]["app.kubernetes.io/name"].scalar_text() != "shm-injector") {
    return;
  }
  ConfigCarrier carrier{.namespace_name = namespace_in(metadata),
                        .account = name_in(pod["spec"]["serviceAccountName"]),
                        .created = name_in(metadata["creationTimestamp"]),
                        .is_pod = is_pod,
                        .config = config.scalar_text()};
  object["status"]["conditions"].for_each_item([&](JsonView condition) {
    carrier.is_ready |=
        is_pod && condition["type"].string() == "Ready" && condition["status"].string() == "True";
  });
  carriers.push_back(std::move(carrier));
}

}  // namespace shm_injector::cluster
