#pragma once

#include <cstdint>
#include <string_view>

namespace shm_injector::advice {

enum class Remedy : std::uint8_t {
  kEnlarge,
  kRaiseOpenFiles,
  kUpgradePytorch,
  kMakeWritable,
  kRemoveLeftovers,
  kRaiseMemory,
  kAlignSize,
  kRaiseMaximum,
  kRecreatePod,
  kMoveJoblibFolder,
  kAvoidHugePages,
  kClearAtStart,
  kRaiseLimitRange,
  kKeepOneVolume,
};

/// The stable code of the JSON output.
std::string_view code_of(Remedy remedy);

}  // namespace shm_injector::advice
