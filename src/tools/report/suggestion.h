#pragma once

#include "advice/assessment.h"
#include "tools/report/report.h"

namespace shm_injector::report {

/// The `suggestion` that the tools print. It is null unless the cure is a larger /dev/shm.
inline Json suggestion_json(const advice::Assessment& assessment) {
  if (assessment.cure != advice::Cure::kEnlarge) return nullptr;
  return {{"sizeBytes", assessment.size},
          {"needsMemoryLimitBytes", or_null(assessment.memory_limit)},
          {"needsSizeMaxBytes", or_null(assessment.size_max)},
          {"needsLimitRangeMaxBytes", or_null(assessment.limit_range_max)}};
}

}  // namespace shm_injector::report
