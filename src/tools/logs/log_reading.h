#pragma once

#include <optional>
#include <vector>

#include "shm_injector/quantity.h"
#include "tools/doctor/symptom.h"

namespace shm_injector::doctor {

/// What one or more logs show.
struct LogReading {
  std::vector<Symptom> symptoms;     ///< One for each code, in order of first appearance.
  std::optional<Platform> platform;  ///< Known from the prefix of a line with a message.
  Bytes shm_size = 0;                ///< The largest /dev/shm that `df` shows, or zero.
  Bytes largest_size = 0;            ///< The largest size in a message or a flag, or zero.

  /// Adds a symptom, or adds to the count of an earlier symptom with the same code.
  void add(const Symptom& symptom);

  /// Adds what another log of the same container shows.
  void add(const LogReading& other);
};

}  // namespace shm_injector::doctor
