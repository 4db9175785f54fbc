#include "tools/manifests/misspelt_kind.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <vector>

#include "cluster/snapshot.h"

namespace shm_injector {
namespace {

bool is_built_in_group(std::string_view group) {
  return group.empty() || group == "apps" || group == "batch";
}

std::vector<std::string_view> kinds_it_may_mean(const ManifestObject& object) {
  std::vector<std::string_view> kinds;
  if (is_built_in_group(object.group)) {
    kinds = {"Pod", "ReplicaSet", "ReplicationController"};
    for (const auto& holder : cluster::kTemplateHolders) kinds.push_back(holder.kind);
  }
  if (object.group == "kubeflow.org") kinds.emplace_back("Notebook");
  if (!object.made_by.empty() && object.made_by.back()->group == object.group) {
    kinds.append_range(object.made_by.back()->kinds);
  }
  return kinds;
}

}  // namespace

bool stands_for_kind(std::string_view written, std::string_view kind) {
  if (written.size() == kind.size() + 1 && written.ends_with('s')) written.remove_suffix(1);
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(written, kind, {}, lower, lower);
}

std::optional<yaml::Error> find_misspelt_kind(const ManifestObject& object) {
  const yaml::Node& node = *object.node;
  // With no spec, the map may be just a reference to an object.
  if (node.find("spec") == nullptr) return std::nullopt;
  const auto fault_in = [&](std::string_view key, std::string_view written,
                            std::string_view right) {
    const yaml::Field* field = node.find(key);
    return yaml::Error{field != nullptr ? field->line : node.line,
                       std::format("the {} {} should be {}", key, yaml::quote(written), right)};
  };
  for (const std::string_view kind : kinds_it_may_mean(object)) {
    if (object.kind != kind && stands_for_kind(object.kind, kind)) {
      return fault_in("kind", object.kind, kind);
    }
  }
  // Of the built-in kinds, only a Pod lists containers directly in its spec.
  if (!is_built_in_group(object.group) || node.find("apiVersion") == nullptr ||
      node["spec"].find("containers") == nullptr) {
    return std::nullopt;
  }
  if (object.kind == "Pod" && !object.group.empty()) {
    return fault_in("apiVersion", node["apiVersion"].text, "v1");
  }
  if (object.kind != "Pod" && object.group.empty()) return fault_in("kind", object.kind, "Pod");
  return std::nullopt;
}

}  // namespace shm_injector
