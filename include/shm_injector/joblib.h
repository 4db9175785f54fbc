#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "shm_injector/decision.h"

/// joblib, which scikit-learn uses, keeps its memory maps in JOBLIB_TEMP_FOLDER, or else in a large
/// /dev/shm, or else in Python's temporary folder. A move from disk to memory can kill a job.
namespace shm_injector::joblib {

/// With more than this free, joblib takes /dev/shm.
inline constexpr Bytes kThreshold = 2'000'000'000;
inline constexpr Bytes kSizeUnderThreshold = whole_mebibytes(kThreshold);

/// A value for the variable that can do no worse than the container's own choice of folder. The
/// error completes the sentence "The container ...".
std::expected<std::string, std::string_view> find_folder(const Workload& workload,
                                                         const Container& container);

/// Why a derived size must stay under the threshold, as a clause, or nothing if it need not.
std::optional<std::string> find_cause_to_hold(const Workload& workload, const Container& main,
                                              const Rules& rules);

/// Adds the variable wherever the changes take /dev/shm past the threshold, and wherever `ours`, if
/// it is given, is past it already.
void add_variables(const Workload& workload, const Container& main, const Rules& rules,
                   Changes& changes, const Volume* ours = nullptr);

}  // namespace shm_injector::joblib
