#pragma once

#include <cstdint>
#include <string_view>

#include "shm_injector/policy.h"
#include "shm_injector/workload.h"

namespace shm_injector {

struct Accelerators {
  /// How sure we are that the device is an accelerator. A DRA claim could be for a network card.
  enum class Evidence : std::uint8_t { kNone, kClaimed, kNamed };

  Evidence evidence = Evidence::kNone;
  std::int64_t count = 0;
  std::string_view source;  ///< The resource's name, "gpu-fraction" or "claim".
};

Accelerators accelerators_of(const Container& container, const Rules& rules);

}  // namespace shm_injector
