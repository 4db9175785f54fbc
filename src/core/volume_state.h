#pragma once

#include <cstdint>
#include <optional>

#include "shm_injector/applied.h"
#include "shm_injector/workload.h"

namespace shm_injector {

enum class MadeBy : std::uint8_t { kWebhook, kAuthor };

/// Where a Memory emptyDir's present sizeLimit came from.
enum class SizedBy : std::uint8_t {
  kNobody,
  kAuthor,
  kOurAddition,  ///< We gave it that size when we added it.
  kOurCap,
  kOurResize,  ///< We set it as the workload asked, or raised it.
};

inline SizedBy who_sized(const Volume& volume, const std::optional<Applied>& applied) {
  if (!volume.size_limit) return SizedBy::kNobody;
  if (!applied || !applied->describes(volume)) return SizedBy::kAuthor;
  if (applied->verb == Applied::Verb::kAdded) return SizedBy::kOurAddition;
  return applied->verb == Applied::Verb::kCapped ? SizedBy::kOurCap : SizedBy::kOurResize;
}

constexpr bool is_our_size(SizedBy sized_by) {
  return sized_by != SizedBy::kNobody && sized_by != SizedBy::kAuthor;
}

}  // namespace shm_injector
