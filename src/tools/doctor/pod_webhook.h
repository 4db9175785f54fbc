#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/release.h"
#include "shm_injector/quantity.h"
#include "shm_injector/workload.h"

namespace shm_injector::doctor {

/// Whether the webhook would size a new pod like this one.
enum class Reach : std::uint8_t {
  kReached,
  kAfterOptIn,  ///< Its namespace is not opted in, or is not known to be.
  kNever,       ///< The pod is excluded, or only the admin can change that.
};

/// What the webhook did to a pod, and what it would do to its successor.
struct PodWebhook {
  std::string applied;  ///< The annotation, if the pod was changed.
  bool by_fallback = false;
  std::string sentence;

  Reach reach = Reach::kAfterOptIn;
  bool is_installed = false;        ///< False if that is not known.
  bool namespace_is_known = false;  ///< Whether its labels were read.
  Bytes usual_size = 0;             ///< What the sizing rules give such a pod.
  /// What a new pod like this one gets once the webhook is called for it. Zero means no volume.
  Bytes offered_size = 0;
  Bytes requested_size = 0;       ///< What its annotation asks for, or zero.
  std::optional<Bytes> max_size;  ///< `size.max`, if it is known.
};

PodWebhook judge_webhook(const Workload& pod, const cluster::Standing& standing);

}  // namespace shm_injector::doctor
