#include <algorithm>

#include "core/notebook_keys.h"
#include "shm_injector/mps.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

/// Whether the pod's node selector or affinity asks for a label that `with_label` accepts, even as
/// one choice among several.
bool asks_for_nodes(const Workload& workload, auto with_label) {
  const auto in = [&](const LabelSelector& selector) {
    return std::ranges::any_of(selector.requirements, [&](const LabelRequirement& requirement) {
      return requirement.op == LabelRequirement::Operator::kIn &&
             with_label(requirement.key, requirement.values);
    });
  };
  return in(workload.placement.node_selector) || std::ranges::any_of(workload.placement.terms, in);
}

/// A pod that accepts Linux as well does not count, since many manifests name every system.
bool is_windows(const Workload& workload) {
  return workload.os == "windows" ||
         asks_for_nodes(workload, [](const auto& key, const auto& values) {
           return (key == "kubernetes.io/os" || key == "beta.kubernetes.io/os") &&
                  std::ranges::contains(values, "windows") &&
                  !std::ranges::contains(values, "linux");
         });
}

/// A pod that asks for an MPS node counts even if there is none, since an autoscaler may add one.
bool may_use_mps(const Workload& workload) {
  return !workload.mps_node.empty() ||
         asks_for_nodes(workload, [](const auto& key, const auto& values) {
           return std::ranges::any_of(mps::kNodeLabels, [&](const auto& label) {
             return key == label.first && std::ranges::contains(values, label.second);
           });
         });
}

bool has_signed_policy(const Workload& workload) {
  return workload.annotation("io.katacontainers.config.agent.policy") ||
         workload.annotation("io.katacontainers.config.hypervisor.cc_init_data") ||
         workload.annotation("io.katacontainers.config.runtime.cc_init_data");
}

/// A pod in a pod group does not count, since Kueue compares only a group's counts with its
/// Workload.
bool has_prebuilt_workload(const Workload& workload) {
  const auto has = [&](std::string_view key) {
    return workload.label(key) || workload.annotation(key);
  };
  return has("kueue.x-k8s.io/prebuilt-workload-name") && !has("kueue.x-k8s.io/pod-group-name");
}

bool propagates_dev_to_host(const Container& container) {
  return std::ranges::any_of(container.mounts, [](const Mount& mount) {
    return mount.bidirectional && mount.path == "/dev";
  });
}

/// If the main container mounts its own volume at /dev/shm, that already hides the node's /dev/shm.
bool uses_shm_of_node(const Workload& workload, const Rules& rules) {
  if (!workload.host_ipc) return false;
  const Container* main = find_main_container(workload, rules);
  return main == nullptr || main->shm_mount() == nullptr;
}

bool asks_for_any(const Workload& workload, const std::vector<std::string>& resources) {
  return std::ranges::any_of(workload.containers, [&](const Container& container) {
    return std::ranges::any_of(container.extended_resources, [&](const auto& resource) {
      return resource.second > 0 && any_glob_matches(resources, resource.first);
    });
  });
}

}  // namespace

std::optional<Exclusion> find_exclusion(const Workload& workload, const Rules& rules) {
  if (is_opted_out(workload)) return {{Reason::kOptedOut, "shm-injector.io/inject is false"}};
  if (uses_shm_of_node(workload, rules)) {
    return {{Reason::kHostIpc, "hostIPC shares the node's /dev/shm, which a volume would hide"}};
  }
  if (is_windows(workload)) return {{Reason::kWindows, "Windows has no memory-backed volumes"}};
  if (workload.annotation("kubernetes.io/config.mirror")) {
    return {{Reason::kMirrorPod, "a mirror pod only reflects a file on its node"}};
  }
  if (may_use_mps(workload)) {
    return {{Reason::kMps,
             "it could land on an MPS node, where NVIDIA's device plugin supplies /dev/shm"}};
  }
  if (has_signed_policy(workload)) {
    return {{Reason::kSignedPolicy,
             "Kata's agent refuses a mount that the pod's policy does not list"}};
  }
  if (has_prebuilt_workload(workload)) {
    return {
        {Reason::kPrebuiltWorkload, "Kueue admits it only if it matches its prebuilt Workload"}};
  }
  if (std::ranges::any_of(workload.containers, &Container::has_device_at_shm)) {
    return {{Reason::kDeviceAtShm, "a container has a block device at /dev/shm"}};
  }
  if (std::ranges::any_of(workload.containers, propagates_dev_to_host)) {
    return {{Reason::kDevPropagation,
             "/dev is mounted with Bidirectional propagation, so a volume could reach the node"}};
  }
  if (asks_for_any(workload, rules.exclude.resources)) {
    return {{Reason::kExcludedResource, "it asks for a resource that is in exclude.resources"}};
  }
  if (!workload.runtime_class.empty() &&
      any_glob_matches(rules.exclude.runtime_classes, workload.runtime_class)) {
    return {{Reason::kExcludedRuntimeClass, "its runtime class is in exclude.runtimeClasses"}};
  }
  return std::nullopt;
}

}  // namespace shm_injector
