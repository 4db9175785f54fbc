#include "core/growth.h"

#include <algorithm>
#include <format>

#include "shm_injector/sizing.h"

namespace shm_injector {
namespace {

/// Far above any machine, and low enough that a hundred times it does not overflow.
constexpr Bytes kLargestVolume = kGi * kMi / 4;

Bytes rounded_up_to_mebibytes(Bytes size) { return whole_mebibytes(size + kMi - 1); }

}  // namespace

std::optional<Usage> Usage::of(std::optional<Bytes> capacity, std::optional<Bytes> available) {
  if (!capacity || !available || *capacity <= 0 || *capacity > kLargestVolume || *available < 0 ||
      *available > *capacity) {
    return std::nullopt;
  }
  return Usage{.used = *capacity - *available, .size = *capacity};
}

int Usage::percent() const { return static_cast<int>(used * 100 / size); }

std::string Usage::used_text() const {
  return std::format("{}Mi", rounded_up_to_mebibytes(used) / kMi);
}

std::string Growth::first_steps() const {
  std::string steps;
  if (needed.memory_limit) {
    steps += std::format("The memory limit must grow first, to {} or more. ",
                         format_quantity(*needed.memory_limit));
  }
  if (needed.maximum) {
    steps += std::format("The admin of shm-injector must first raise size.max to {}. ",
                         format_quantity(*needed.maximum));
  }
  return steps;
}

Growth suggest_growth(Bytes size, const Bounds& bounds, Bytes at_least) {
  const Bytes wanted = std::max(rounded_up_to_mebibytes(2 * size), whole_mebibytes(at_least));
  const Bytes under_limit = bounds.memory_limit.transform(size_ceiling).value_or(wanted);
  const Bytes under_maximum = whole_mebibytes(bounds.maximum.value_or(wanted));
  const Bytes allowed = std::min({wanted, under_limit, under_maximum});
  if (allowed > size + ((size - 1) / 2)) return {.size = allowed};

  Growth growth{.size = wanted};
  if (bounds.memory_limit && under_limit < wanted) {
    // The processes keep the memory that they have beside the volume today.
    const Bytes same_room = rounded_up_to_mebibytes(*bounds.memory_limit - size + wanted);
    growth.needed.memory_limit = std::max(limit_with_room_for(wanted), same_room);
  }
  if (under_maximum < wanted) growth.needed.maximum = wanted;
  return growth;
}

}  // namespace shm_injector
