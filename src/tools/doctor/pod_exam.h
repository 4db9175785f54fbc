#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advice/prospect.h"
#include "cluster/connection.h"
#include "cluster/kubectl.h"
#include "shm_injector/quantity.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/observation.h"
#include "tools/logs/log_reading.h"

namespace shm_injector::doctor {

/// Which pod and container. An empty namespace is kubectl's, and an empty container the main one.
struct PodTarget {
  std::string name;
  std::string namespace_name;
  std::string container;
};

/// What doctor learnt of a pod. All text is printable.
struct PodExam {
  PodTarget target;  ///< With every name filled in.
  Platform platform = Platform::kKubernetes;
  bool shares_processes = false;  ///< Whether process 1 is not the container's own.
  std::string applied;            ///< The annotation, if the webhook changed the pod.
  bool by_fallback = false;
  std::string webhook;          ///< What the webhook did, or why it did nothing.
  advice::Situation situation;  ///< As far as the spec and the status tell it.
  advice::Prospect prospect;

  std::string not_inside;  ///< Why only the spec was read. Empty if we looked inside.
  Observation seen;
  std::vector<Finding> findings;     ///< Those that only the spec and the status show.
  std::vector<Finding> warnings;     ///< Notes on the spec, which explain no failure.
  std::vector<std::string> caveats;  ///< On what only shapes the advice.
  std::vector<cluster::Unread> unread;
};

/// Throws if the JSON cannot be read as a Pod.
cluster::Pod read_pod_text(std::string_view pod_json);

/// What a Pod's JSON tells, given what was read around it. Throws if it cannot be read or has no
/// such container.
PodExam examine_spec(std::string_view pod_json, const std::string& container_name,
                     cluster::Snapshot installation = {}, const Kubectl& kubectl = {});

/// Reads the pod and the webhook's configuration, and looks inside the container if it can.
PodExam examine_pod(cluster::Connection& connection, const PodTarget& target);

/// Scans the container's log, and that of its previous run. A log that is refused is noted in
/// `exam`. Nothing if neither has any text.
std::optional<LogReading> read_pod_logs(cluster::ApiClient& api, PodExam& exam);

}  // namespace shm_injector::doctor
