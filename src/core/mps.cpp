#include "shm_injector/mps.h"

#include <algorithm>

#include "shm_injector/text.h"

namespace shm_injector::mps {
namespace {

/// The most that any one container asks for.
std::int64_t most_asked(const Workload& workload, std::string_view resource) {
  std::int64_t most = 0;
  for (const Container& container : workload.containers) {
    const auto asked = container.extended_resources.find(resource);
    if (asked != container.extended_resources.end()) most = std::max(most, asked->second);
  }
  return most;
}

/// Temporary taints do not count: a pod can wait until the node has started, recovered or been
/// uncordoned, and then land there.
bool keeps_pods_away(const Taint& taint) {
  static const std::vector<std::string> temporary_keys = {
      "node.kubernetes.io/*", "*.cloudprovider.kubernetes.io/*",
      "karpenter.sh/*",       "*ClusterAutoscaler",
      "*not-ready*",          "*startup*",
      "readiness.k8s.io/*"};
  return taint.effect != "PreferNoSchedule" && !any_glob_matches(temporary_keys, taint.key);
}

bool tolerates(const Placement& placement, const Taint& taint) {
  return std::ranges::any_of(placement.tolerations, [&](const Toleration& toleration) {
    return (toleration.key.empty() || toleration.key == taint.key) &&
           (!toleration.value || toleration.value == taint.value) &&
           (toleration.effect.empty() || toleration.effect == taint.effect);
  });
}

}  // namespace

bool could_serve(const Workload& workload) {
  return std::max(most_asked(workload, kResources[0]), most_asked(workload, kResources[1])) == 1;
}

void Nodes::put(Node node) {
  erase(node.name);
  std::erase_if(node.taints, std::not_fn(keeps_pods_away));
  // A node offers no GPUs while its device plugin starts, so assume that it will offer both kinds.
  if (node.resources.empty()) node.resources.assign_range(kResources);
  StoredNode stored{.taints = std::move(node.taints), .resources = std::move(node.resources)};
  Labels common;
  for (const auto& label : node.labels) {
    auto& uses = *label_uses_.try_emplace(label).first;
    (uses.second++ > 0 ? common : stored.own).push_back(&uses);
  }
  stored.common = set_uses_.try_emplace(common).first;
  ++stored.common->second;
  nodes_.emplace(std::move(node.name), std::move(stored));
}

void Nodes::erase(std::string_view name) {
  const auto node = nodes_.find(name);
  if (node == nodes_.end()) return;
  const StoredNode& stored = node->second;
  for (const Labels* labels : {&stored.common->first, &stored.own}) {
    for (auto* label : *labels) {
      if (--label->second == 0) label_uses_.erase(label_uses_.find(label->first));
    }
  }
  if (--stored.common->second == 0) set_uses_.erase(stored.common);
  nodes_.erase(node);
}

bool Nodes::StoredNode::meets(const LabelSelector& selector, std::string_view name) const {
  const auto key_of = [](auto label) -> const std::string& { return label->first.first; };
  return std::ranges::all_of(selector.requirements, [&](const LabelRequirement& requirement) {
    if (requirement.key == "metadata.name") return requirement.holds_for(name);
    for (const Labels* labels : {&common->first, &own}) {
      const auto found = std::ranges::equal_range(*labels, requirement.key, {}, key_of);
      if (!found.empty()) return requirement.holds_for(found.front()->first.second);
    }
    return requirement.holds_for({});
  });
}

std::string Nodes::find_for(const Workload& workload) const {
  if (nodes_.empty() || !could_serve(workload)) return "";
  const Placement& placement = workload.placement;
  if (!placement.node_name.empty()) {
    return nodes_.contains(placement.node_name) ? placement.node_name : "";
  }
  for (const auto& [name, node] : nodes_) {
    const auto is_asked_for = [&](auto resource) { return most_asked(workload, resource) > 0; };
    const auto is_tolerated = [&](const Taint& taint) { return tolerates(placement, taint); };
    const auto is_met = [&](const LabelSelector& term) { return node.meets(term, name); };
    if (std::ranges::all_of(node.taints, is_tolerated) && is_met(placement.node_selector) &&
        (placement.terms.empty() || std::ranges::any_of(placement.terms, is_met)) &&
        std::ranges::any_of(node.resources, is_asked_for)) {
      return name;
    }
  }
  return "";
}

}  // namespace shm_injector::mps
