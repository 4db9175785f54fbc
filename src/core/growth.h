#pragma once

#include <optional>
#include <string>

#include "shm_injector/quantity.h"

/// When a volume counts as nearly full, and which size to suggest for it then.
namespace shm_injector {

inline constexpr int kNearlyFullPercent = 80;

struct Usage {
  Bytes used = 0;
  Bytes size = 1;

  /// Nothing unless a file system could have this much in all and this much free.
  static std::optional<Usage> of(std::optional<Bytes> capacity, std::optional<Bytes> available);

  /// Rounded down.
  [[nodiscard]] int percent() const;
  /// In whole MiB and rounded up, so that only an empty volume shows as "0Mi".
  [[nodiscard]] std::string used_text() const;
};

/// What stands in the way of a larger volume.
struct Bounds {
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> maximum;  ///< `size.max`.
};

struct Growth {
  Bytes size = 0;
  Bounds needed;  ///< Each bound that has to rise first, at the value that it must reach.

  /// A sentence for each bound that has to rise, each followed by a space.
  [[nodiscard]] std::string first_steps() const;
};

/// Twice the size, or `at_least`. That is lowered to fit the bounds if half as much again still
/// fits. Otherwise so little would be gained that the bounds have to rise.
Growth suggest_growth(Bytes size, const Bounds& bounds, Bytes at_least = 0);

}  // namespace shm_injector
