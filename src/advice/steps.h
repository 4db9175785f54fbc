#pragma once

#include <vector>

#include "advice/assessment.h"

/// Cures in words, which every tool prints alike.
namespace shm_injector::advice {

/// What cures an assessed pod. `assess` calls it.
std::vector<Step> steps_for(const ShmState& state, const Assessment& assessment,
                            const NextPod& next);

/// What has the webhook patch the namespace's new pods. Its text is empty if nothing is missing.
Step step_to_cover(const Coverage& coverage, const std::string& namespace_name,
                   const Kubectl& kubectl);

/// What gives the next pod this size, once the webhook covers it and the bounds allow it.
Step step_to_resize(Bytes size, const NextPod& next);

Step step_to_ask_doctor(const std::string& namespace_name, const std::string& pod);

}  // namespace shm_injector::advice
