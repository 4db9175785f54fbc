#pragma once

#include <vector>

#include "advice/assessment.h"

/// Puts cures into words, so that every tool prints the same advice.
namespace shm_injector::advice {

/// The steps that cure an assessed pod. `assess` calls this.
std::vector<Step> steps_for(const ShmState& state, const Assessment& assessment,
                            const NextPod& next);

/// The step that makes the webhook patch the namespace's new pods. Its text is empty if nothing
/// needs doing.
Step step_to_cover(const Coverage& coverage, const std::string& namespace_name,
                   const Kubectl& kubectl);

/// The step that gives the next pod this size, once the webhook covers it and the bounds allow it.
Step step_to_resize(Bytes size, const NextPod& next);

Step step_to_ask_doctor(const std::string& namespace_name, const std::string& pod);

}  // namespace shm_injector::advice
