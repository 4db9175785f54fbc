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

  /// The usage of a file system with this size and free space, or nothing if those are impossible.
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

/// Suggests twice the present size, or `at_least` if that is more. The suggestion is lowered to fit
/// the bounds if the result is still 1.5 times the present size. Otherwise so little would be
/// gained that the bounds have to rise.
Growth suggest_growth(Bytes size, const Bounds& bounds, Bytes at_least = 0);

}  // namespace shm_injector
