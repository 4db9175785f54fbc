#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "shm_injector/quantity.h"
#include "tools/doctor/symptom.h"
#include "tools/report/report.h"

namespace shm_injector::doctor {

/// The value of a limit that is known not to be set.
inline constexpr std::int64_t kUnlimited = INT64_MAX;

/// The /dev/shm and the limits that a process has. A field is empty if it could not be seen.
struct Observation {
  std::optional<bool> exists;
  std::optional<bool> writable;
  std::optional<Bytes> size;
  std::optional<Bytes> used;
  std::optional<std::int64_t> free_inodes;
  /// Files named torch_* or nccl-*, which stay when their process is killed.
  std::optional<std::int64_t> leftover_files;
  std::optional<Bytes> leftover_bytes;
  std::optional<Bytes> memory_limit;
  std::optional<std::int64_t> oom_kills;
  std::optional<std::int64_t> open_files;
  std::optional<std::int64_t> open_files_hard;
  std::optional<Bytes> process_memory;  ///< The memory of the processes, not counting files.
  std::optional<Bytes> charged_files;   ///< What this run of the container has written to tmpfs.
};

/// The faults and notes in an observation, apart from those that the advisor reports.
std::vector<Symptom> check(const Observation& seen);

/// Adds the figures as a table and as the field `observed`.
void add_observation(const Observation& seen, report::Report& result);

}  // namespace shm_injector::doctor
