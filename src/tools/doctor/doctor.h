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

/// All that doctor looked at: where it runs, or else a pod, a log or both.
struct Evidence {
  std::optional<Observation> seen;  ///< Empty for a log alone.
  std::vector<Platform> platforms;  ///< Empty if it cannot be told.
  std::optional<LogReading> log;
  Kubectl kubectl;  ///< It only shapes the commands of the cures.

  // Only a pod has the rest.
  std::optional<advice::NextPod> next;
  advice::ShmState state;  ///< As far as the spec and the status tell it.
  std::vector<Symptom> of_status;
  std::vector<Symptom> of_spec;  ///< Notes, which explain no failure.
  report::Report report;         ///< What is said of the pod, and what could not be read.
};

/// Which pod and container. An empty namespace is kubectl's, and an empty container the main one.
struct PodTarget {
  std::string name;
  std::string namespace_name;
  std::string container;
};

/// Adds what a Pod's JSON tells, given what was read around it. Returns the container's name, and
/// throws if the pod has no such container.
std::string examine_spec(JsonView object, const std::string& container_name,
                         cluster::Snapshot around, Evidence& evidence);

/// Adds the pod, what is inside its container, and its logs unless the evidence has one.
void examine_pod(cluster::Connection& connection, const PodTarget& target, Evidence& evidence);

report::Report diagnose(Evidence evidence);

/// Adds the ways to apply each remedy, on every platform that the user may be on, and names those
/// platforms. No line of them deletes, replaces or restarts anything.
void add_fixes(const Evidence& evidence, const advice::Assessment& assessment,
               const std::vector<Remedy>& remedies, report::Report& report);

}  // namespace shm_injector::doctor
