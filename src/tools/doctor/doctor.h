#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advice/assessment.h"
#include "cluster/connection.h"
#include "tools/doctor/observation.h"
#include "tools/logs/log_reading.h"
#include "tools/report/report.h"

/// Is this crash about shared memory? docs/findings.md describes the report.
namespace shm_injector::doctor {

/// All that doctor looked at: either the place where it runs, or else a pod, a log or both.
struct Evidence {
  std::optional<Observation> seen;  ///< Empty if doctor has only a log.
  std::vector<Platform> platforms;  ///< Empty if the platform is unknown.
  std::optional<LogReading> log;
  Kubectl kubectl;  ///< Used only to word the suggested commands.

  // The fields below are filled in only when doctor examines a pod.
  std::optional<advice::NextPod> next;
  advice::ShmState state;  ///< What the pod's spec and status show.
  std::vector<Symptom> of_status;
  std::vector<Symptom> of_spec;  ///< Notes, which explain no failure.
  report::Report report;         ///< The findings about the pod, and what could not be read.
};

/// The pod and container to examine. An empty namespace means kubectl's current one, and an empty
/// container means the main one.
struct PodTarget {
  std::string name;
  std::string namespace_name;
  std::string container;
};

/// Adds what a Pod's JSON shows to the evidence. `around` holds what was read of the rest of the
/// cluster. Returns the container's name, and throws if the pod has no such container.
std::string examine_spec(JsonView object, const std::string& container_name,
                         cluster::Snapshot around, Evidence& evidence);

/// Adds the pod's spec and a probe of its container to the evidence. It also adds the container's
/// logs, unless the evidence has a log already.
void examine_pod(cluster::Connection& connection, const PodTarget& target, Evidence& evidence);

report::Report diagnose(Evidence evidence);

/// Adds the ways to apply each remedy, on every platform that the user may be on, and names those
/// platforms. None of the suggested commands deletes, replaces or restarts anything.
void add_fixes(const Evidence& evidence, const advice::Assessment& assessment,
               const std::vector<Remedy>& remedies, report::Report& report);

}  // namespace shm_injector::doctor
