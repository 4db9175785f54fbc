#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shm_injector::advice {

/// A kind of cure.
struct Remedy {
  std::string_view code;  ///< It appears in the output, so it must not change.
  /// The advice and a line to paste, for a remedy whose wording is the same in every case.
  std::string_view text;
  std::string_view line;

  friend bool operator==(const Remedy&, const Remedy&) = default;
};

inline constexpr Remedy kEnlarge{"enlarge"};
inline constexpr Remedy kRaiseMaximum{"raise-maximum"};
inline constexpr Remedy kRaiseLimitRange{"raise-limit-range"};
inline constexpr Remedy kRecreatePod{"recreate-pod"};
inline constexpr Remedy kClearAtStart{"clear-at-start"};
inline constexpr Remedy kRemoveLeftovers{"remove-leftovers"};
inline constexpr Remedy kRaiseMemory{
    "raise-memory",
    "If the OOM killer struck (OOMKilled in kubectl describe pod or docker inspect, or a line in "
    "dmesg), raise the memory limit, or use fewer workers or smaller batches."};

/// A cure, or one step of it.
struct Step {
  std::string text;                   ///< Whole sentences.
  std::vector<std::string> values;    ///< Helm values, as KEY=JSON.
  std::vector<std::string> commands;  ///< For a POSIX shell. The text leads up to them.
  std::vector<std::string> lines;     ///< What the text describes, to paste into a file.
  Remedy remedy = kEnlarge;

  /// Appends the text, values and commands of `other` to this step, but not its `lines`.
  Step& then(const Step& other) {
    text.append(text.empty() || other.text.empty() ? "" : " ").append(other.text);
    values.append_range(other.values);
    commands.append_range(other.commands);
    return *this;
  }
};

}  // namespace shm_injector::advice
