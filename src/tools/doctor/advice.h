#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advice/steps.h"
#include "cluster/kubectl.h"
#include "shm_injector/quantity.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/observation.h"
#include "tools/doctor/pod_exam.h"

namespace shm_injector::doctor {

/// One way to apply a remedy. No line of it deletes, replaces or restarts anything.
struct Fix {
  Remedy remedy = Remedy::kEnlarge;
  std::optional<Platform> platform;  ///< Empty if it is the same everywhere.
  std::string text;
  std::vector<std::string> lines;  ///< To type or paste.
};

/// What the advice is filled in with.
struct Case {
  std::vector<Platform> platforms;  ///< Empty if unknown, which gives the advice for each.
  Observation seen;                 ///< All unknown for a log alone.
  const PodExam* pod = nullptr;
  Kubectl kubectl;
  advice::Situation situation;
  advice::Assessment assessment;

  [[nodiscard]] bool may_be_on(Platform platform) const;
};

std::vector<Fix> advise(Remedy remedy, const Case& given);

/// The advisor's steps, for a platform or for any.
std::vector<Fix> as_fixes(const std::vector<advice::Step>& steps, std::optional<Platform> platform);

/// A heading for a platform's advice.
std::string_view title_of(Platform platform);

}  // namespace shm_injector::doctor
