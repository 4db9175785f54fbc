#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shm_injector/workload.h"

namespace shm_injector {

/// The `applied` annotation, "added shm-injector 4Gi": what we did, to which volume, at what size.
/// It lets us tell a size that we set, and may work out again, from a size that an author chose.
struct Applied {
  enum class Verb : std::uint8_t { kAdded, kCapped, kResized };

  Verb verb = Verb::kAdded;
  std::string volume;
  Bytes size = 0;

  /// Words after the third are ignored, so that a later release may add some.
  static std::optional<Applied> parse(std::string_view text);
  static std::optional<Applied> of(const Workload& workload);

  [[nodiscard]] std::string text() const;

  /// Whether this annotation names `candidate`, and that volume still has the size that we gave it.
  [[nodiscard]] bool describes(const Volume& candidate) const;
  /// The volume that this annotation describes, or null.
  [[nodiscard]] const Volume* find_in(const Workload& workload) const;
};

}  // namespace shm_injector
