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
  kFarBelow,
  kKubeRayAtLimit,
};

std::string_view code_of(Code code);
bool is_note(Code code);

/// One thing about a pod's /dev/shm.
struct Risk {
  Code code = Code::kDefaultSize;
  std::string sentence;          ///< Printable, with no full stop.
  std::optional<Bytes> current;  ///< Empty for a volume with no sizeLimit.
  std::optional<Bytes> size;     ///< Once it is fixed.
  bool webhook_fixes_it = false;
  Changes changes;  ///< What fixes it without the webhook.
};

/// The risks of one pod under these rules, whether or not the webhook can reach it.
std::vector<Risk> find_risks(const Pod& pod, const Rules& rules);

}  // namespace shm_injector::audit
