#include "support/usage.h"

#include <format>

namespace shm_injector {
namespace {

/// This is far above any machine's memory, and low enough that a hundred times it does not
/// overflow.
constexpr Bytes kLargestVolume = kGi * kMi / 4;

}  // namespace

std::optional<Usage> Usage::of(std::optional<Bytes> capacity, std::optional<Bytes> available) {
  if (!capacity || !available || *capacity <= 0 || *capacity > kLargestVolume || *available < 0 ||
      *available > *capacity) {
    return std::nullopt;
  }
  return Usage{.used = *capacity - *available, .size = *capacity};
}

int Usage::percent() const { return static_cast<int>(used * 100 / size); }

std::string Usage::used_text() const { return std::format("{}Mi", (used + kMi - 1) / kMi); }

}  // namespace shm_injector
