#pragma once

#include <string_view>

#include "formats/json/json_view.h"
#include "tools/doctor/pod_exam.h"

namespace shm_injector::doctor {

/// The code of the finding that a container cannot start because its /dev/shm is full.
inline constexpr std::string_view kVolumeFull = "volume-full";

/// Adds what a Pod's status tells to an exam that has what its spec tells.
void note_status(JsonView status, PodExam& exam);

}  // namespace shm_injector::doctor
