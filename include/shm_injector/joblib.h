#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "shm_injector/decision.h"

/// joblib, which scikit-learn uses, keeps its memory maps in JOBLIB_TEMP_FOLDER, or else in a large
/// /dev/shm, or else in Python's temporary folder. A move from disk to memory can kill a job.
namespace shm_injector::joblib {

/// joblib uses /dev/shm if more than this many bytes are free there.
inline constexpr Bytes kThreshold = 2'000'000'000;
inline constexpr Bytes kSizeUnderThreshold = whole_mebibytes(kThreshold);

/// A value for JOBLIB_TEMP_FOLDER that is no worse than the temporary folder that the container
/// would use anyway. The error completes the sentence "The container ...".
std::expected<std::string, std::string_view> find_folder(const Workload& workload,
                                                         const Container& container);

/// A clause that says why a size that we work out must stay under `kThreshold`. Returns nothing if
/// the size may be larger.
std::optional<std::string> find_cause_to_hold(const Workload& workload, const Container& main,
                                              const Rules& rules);

/// Adds JOBLIB_TEMP_FOLDER to the containers whose /dev/shm the changes take past `kThreshold`. If
/// the volume `ours` is given and is past the threshold already, its containers get the variable
/// too.
void add_variables(const Workload& workload, const Container& main, const Rules& rules,
                   Changes& changes, const Volume* ours = nullptr);

}  // namespace shm_injector::joblib
