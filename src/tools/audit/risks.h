#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "shm_injector/decision.h"

namespace shm_injector::audit {

using cluster::Pod;

enum class Code : std::uint8_t {
  // These fail an audit.
  kDefaultSize,
  kUncapped,
  kOverLimit,
  kUnaligned,
  kPartlyMounted,
  // These are notes.
  kUnmatchedAccelerator,
  kUnmatched,
  kFailed,
  kLowered,
  kFarBelow,
  kPlatformSized,
  kKubeRayAtLimit,
  kMisplacedKey,
};

std::string_view code_of(Code code);
bool is_note(Code code);
constexpr bool is_unmatched(Code code) {
  return code == Code::kUnmatchedAccelerator || code == Code::kUnmatched;
}

/// One thing about a pod's /dev/shm.
struct Risk {
  Code code = Code::kDefaultSize;
  std::string sentence;          ///< Printable, with no full stop.
  std::optional<Bytes> current;  ///< Empty for a volume with no sizeLimit.
  std::optional<Bytes> size;     ///< Once it is fixed.
  bool webhook_fixes_it = false;
  Changes changes;     ///< What fixes it without the webhook.
  std::string remedy;  ///< The whole advice, where it does not depend on the pod's owner.
};

/// The risks of one pod under these rules, whether or not the webhook can reach it.
std::vector<Risk> find_risks(const Pod& pod, const Rules& rules);

/// For a pod that is not ML as things stand: what these wider rules would change in it.
std::optional<Risk> find_unmatched(const Pod& pod, const Rules& wider);

}  // namespace shm_injector::audit
