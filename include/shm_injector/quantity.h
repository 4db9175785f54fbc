#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shm_injector {

using Bytes = std::int64_t;

inline constexpr Bytes kKi = 1024;
inline constexpr Bytes kMi = 1024 * kKi;
inline constexpr Bytes kGi = 1024 * kMi;

/// Rounds down. Whole MiB are whole pages, whether those are of 4 KiB or 64 KiB.
constexpr Bytes whole_mebibytes(Bytes size) { return size / kMi * kMi; }

/// Reads a Kubernetes quantity exactly. Fractions round away from zero, as the kubelet rounds
/// them, and the magnitude saturates at 2^63-1. Outer spaces and digit-free text are invalid.
std::optional<Bytes> parse_quantity(std::string_view text);

/// The shortest exact quantity in Gi, Mi, Ki or bytes: "4Gi", "614Mi", or else "1000001".
std::string format_quantity(Bytes size);

/// A size as its author probably wrote it: "1.2Gi", "12G". It may round, so use it only in
/// sentences.
std::string describe_size(Bytes size);

/// A share of a size, held as an integer so that no arithmetic uses floating point.
class Percent {
 public:
  explicit constexpr Percent(int whole) : steps_(whole * kStepsPerPercent) {}

  /// Reads "75" or "62.5", from 0 to 100. Decimals past the fourth are dropped.
  static std::optional<Percent> parse(std::string_view number);

  /// This share of `size`, rounded down.
  [[nodiscard]] Bytes of(Bytes size) const;

  /// "75%" or "62.5%".
  [[nodiscard]] std::string text() const;

  friend auto operator<=>(const Percent&, const Percent&) = default;

 private:
  static constexpr std::int64_t kStepsPerPercent = 10'000;
  std::int64_t steps_;
};

}  // namespace shm_injector
