#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advice/next_pod.h"
#include "advice/shm_state.h"
#include "advice/step.h"
#include "support/usage.h"

/// The one advisor. A tool gathers what it can of a container's /dev/shm and of the pod that will
/// replace it, and `assess` says what is the matter and what cures it.
namespace shm_injector::advice {

/// The gravest comes first.
enum class Condition : std::uint8_t {
  kCannotStart,  ///< The files leave too little memory for the container to start.
  kLeftovers,    ///< It keeps restarting, and the volume is seen to hold files from before.
  kOomLoop,      ///< It keeps being OOM-killed, and what the volume holds cannot be seen.
  kNearlyFull,
  kRanOut,
  kBelowArguments,
  kOomKilled,
  kSmall,      ///< No more than the runtime's default.
  kCrashLoop,  ///< It keeps dying, of a cause that nothing here shows.
  kFine,
};

/// The stable code of the JSON output.
std::string_view code_of(Condition condition);

Condition condition_of(const ShmState& state, int nearly_full_percent = kNearlyFullPercent);

/// What is the matter, in whole sentences: what is known, and what is not.
std::string describe(const ShmState& state, Condition condition);

/// What comes first. A larger volume is never the remedy for files that are left over.
enum class Cure : std::uint8_t { kNothing, kEmptyVolume, kMoreShm, kMoreMemory };

struct Assessment {
  Condition condition = Condition::kFine;
  Cure cure = Cure::kNothing;
  Bytes size = 0;  ///< The size to ask for, in whole MiB, if the cure is to enlarge.
  // Each of these is set if it has to change first, to the value that it must reach.
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> size_max;
  std::optional<Bytes> limit_range_max;
  bool is_capped = false;  ///< The LimitRange made the size or the limit lower than we would like.
  /// The cure in words, without what is done already. Nothing here deletes or restarts a pod.
  std::vector<Step> steps;

  /// The steps as running text, for a place that has no room for a command of its own.
  [[nodiscard]] std::string paragraph() const;
};

Assessment assess(const ShmState& state, const NextPod& next = {},
                  int nearly_full_percent = kNearlyFullPercent);

/// What it takes to grant `next.requested_size`, which a bound has lowered.
Assessment assess_request(const ShmState& state, const NextPod& next);

}  // namespace shm_injector::advice
