#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/kubectl.h"
#include "tools/doctor/advice.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/observation.h"
#include "tools/doctor/pod_exam.h"
#include "tools/logs/log_reading.h"
#include "tools/report/report.h"

namespace shm_injector::doctor {

/// All that doctor looked at: where it runs, or else a pod, a log or both.
struct Evidence {
  std::optional<Observation> here;
  std::vector<Platform> platforms_here;
  std::optional<PodExam> pod;
  std::optional<LogReading> log;

  /// The pod's observation or the local one. Null for a log alone.
  [[nodiscard]] const Observation* seen() const;
};

struct Report {
  Evidence evidence;
  std::vector<Platform> platforms;  ///< Empty if it cannot be told.
  std::vector<Finding> findings;    ///< The log's come first.
  std::optional<Kind> verdict;      ///< Empty if there is nothing but notes.
  advice::Assessment assessment;
  std::string summary;
  std::vector<std::string> caveats;  ///< What was not read, and what is not ruled out.
  std::vector<Fix> fixes;
};

/// Weighs the evidence. `kubectl` only shapes the commands that the fixes suggest.
Report diagnose(Evidence evidence, const Kubectl& kubectl = {});

/// As docs/doctor.md describes it.
report::Report present(const Report& diagnosis);

}  // namespace shm_injector::doctor
