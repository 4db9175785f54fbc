#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/kubectl.h"
#include "shm_injector/quantity.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/observation.h"

namespace shm_injector::doctor {

/// Which pod and container. An empty namespace is kubectl's, and an empty container the main one.
struct PodTarget {
  std::string name;
  std::string namespace_name;
  std::string container;
};

/// What doctor learnt of a pod. All text is printable.
struct PodExam {
  PodTarget target;      ///< With every name filled in.
  std::string notebook;  ///< The Kubeflow Notebook that it belongs to, if any.
  Platform platform = Platform::kKubernetes;
  bool shares_processes = false;  ///< Whether process 1 is not the container's own.

  std::string applied;     ///< The webhook's annotation, if it changed the pod.
  std::string webhook;     ///< What the webhook decided, as a sentence.
  std::string not_inside;  ///< Why only the spec was read. Empty if we looked inside.
  Bytes size = 0;          ///< The size that the default settings give such a pod.

  Observation seen;
  std::vector<Finding> findings;  ///< Those that only the spec shows.
};

/// What a Pod's JSON alone tells. Throws if it cannot be read or has no such container.
PodExam examine_spec(std::string_view pod_json, const std::string& container);

/// Reads the pod, and looks inside the container if that is possible.
PodExam examine_pod(const Kubectl& kubectl, const PodTarget& target);

}  // namespace shm_injector::doctor
