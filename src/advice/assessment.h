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

/// The advisor that all the tools share. A tool gathers what it can about a container's /dev/shm
/// and about the pod that will replace it, and `assess` says what is wrong and how to cure it.
namespace shm_injector::advice {

/// What is wrong with a container's /dev/shm. The most serious condition comes first.
enum class Condition : std::uint8_t {
  kCannotStart,  ///< The files leave too little memory for the container to start.
  kLeftovers,    ///< It keeps restarting, and the volume holds files from earlier runs.
  kOomLoop,      ///< It keeps being OOM-killed, and what the volume holds cannot be seen.
  kNearlyFull,
  kRanOut,
  kBelowArguments,
  kOomKilled,
  kSmall,      ///< /dev/shm is no larger than the runtime's default.
  kCrashLoop,  ///< It keeps crashing, and the known facts do not show why.
  kFine,
};

/// The condition's stable code in the JSON output.
std::string_view code_of(Condition condition);

Condition condition_of(const ShmState& state, int nearly_full_percent = kNearlyFullPercent);

/// Describes the condition in whole sentences, including what is not known.
std::string describe(const ShmState& state, Condition condition);

/// The main thing to do. A larger volume is never the cure for leftover files.
enum class Cure : std::uint8_t { kNothing, kEmptyVolume, kMoreShm, kMoreMemory };

struct Assessment {
  Condition condition = Condition::kFine;
  Cure cure = Cure::kNothing;
  Bytes size = 0;  ///< The size to ask for, in whole MiB, if the cure is to enlarge.
  // Each of the next three is set only if that bound must be raised first, and holds its new value.
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> size_max;
  std::optional<Bytes> limit_range_max;
  bool is_capped = false;  ///< The LimitRange made the size or the limit lower than we would like.
  /// The cure in words, without the steps that are done already. No command here deletes or
  /// restarts a pod.
  std::vector<Step> steps;

  /// The steps as one paragraph, for a place that cannot show a command on its own line.
  [[nodiscard]] std::string paragraph() const;
};

Assessment assess(const ShmState& state, const NextPod& next = {},
                  int nearly_full_percent = kNearlyFullPercent);

/// The steps that get the pod its `next.requested_size`, after a bound has lowered that size.
Assessment assess_request(const ShmState& state, const NextPod& next);

}  // namespace shm_injector::advice
