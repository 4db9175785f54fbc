#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advice/steps.h"
#include "cluster/kubectl.h"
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
  kOomLoop,
  kVolumeFull,
  // These are notes.
  kUnmatchedAccelerator,
  kUnmatched,
  kFailed,
  kLowered,
  kFarBelow,
  kPlatformSized,
  kKubeRayAtLimit,
  kMisplacedKey,
  kOomKilled,
  kCrashLoop,
  kBelowArguments,
  kMpsNode,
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
  Changes changes;                  ///< What fixes it without the webhook.
  std::vector<advice::Step> steps;  ///< The whole advice, where the spec alone does not give it.
  bool steps_need_webhook = false;
};

/// The risks in one pod's spec under these rules, whether or not the webhook can reach it.
std::vector<Risk> find_risks(const Pod& pod, const Rules& rules, const cluster::Snapshot& snapshot);

/// For a pod that is not ML as things stand: what these wider rules would change in it.
std::optional<Risk> find_unmatched(const Pod& pod, const Rules& wider,
                                   const cluster::Snapshot& snapshot);

/// For a pod that would get a volume but for its `next_mps_node`.
Risk describe_mps_risk(const Pod& pod, const cluster::Snapshot& snapshot);

/// What the advisor makes of the pod's status and arguments.
std::optional<Risk> find_trouble(const Pod& pod, const Rules& rules,
                                 const advice::Webhooks& webhooks, const Kubectl& kubectl);

}  // namespace shm_injector::audit
