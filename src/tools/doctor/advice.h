#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/kubectl.h"
#include "shm_injector/quantity.h"
#include "tools/doctor/diagnosis.h"

namespace shm_injector::doctor {

/// One way to apply a remedy.
struct Fix {
  Remedy remedy = Remedy::kEnlarge;
  std::optional<Platform> platform;  ///< Empty if it is the same everywhere.
  std::string text;
  std::vector<std::string> lines;  ///< To type or paste.
};

/// What the advice is filled in with. Capitals stand for a name that is not known.
struct Situation {
  std::vector<Platform> platforms;  ///< Empty if unknown, which gives the advice for each.
  Bytes size = 0;                   ///< The size to advise, in whole MiB.
  std::optional<std::int64_t> open_files;
  std::optional<std::int64_t> open_files_hard;
  Kubectl kubectl;
  std::string namespace_name = "NAMESPACE";
  std::string notebook = "NOTEBOOK";
  bool was_patched = false;  ///< The webhook reaches the pod, so only the size is left to set.
};

std::vector<Fix> advise(Remedy remedy, const Situation& situation);

/// A heading for a platform's advice.
std::string_view title_of(Platform platform);

}  // namespace shm_injector::doctor
