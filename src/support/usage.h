#pragma once

#include <optional>
#include <string>

#include "shm_injector/quantity.h"

/// How full a file system is, and when that counts as nearly full.
namespace shm_injector {

inline constexpr int kNearlyFullPercent = 80;

struct Usage {
  Bytes used = 0;
  Bytes size = 1;

  /// The usage of a file system with this size and free space, or nothing if those are impossible.
  static std::optional<Usage> of(std::optional<Bytes> capacity, std::optional<Bytes> available);

  /// The percentage in use, rounded down.
  [[nodiscard]] int percent() const;
  /// The space in use, rounded up to whole MiB, so that only an empty volume shows as "0Mi".
  [[nodiscard]] std::string used_text() const;
};

}  // namespace shm_injector
