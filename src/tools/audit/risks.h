#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advice/steps.h"
#include "shm_injector/decision.h"
#include "tools/report/report.h"

namespace shm_injector::audit {

using cluster::Pod;
using report::Finding;
using report::Result;

/// A finding on /dev/shm, whose sentence has no full stop yet, with the figures of its row.
struct Risk {
  Finding finding;
  std::optional<Bytes> current;  ///< Empty for a volume with no sizeLimit.
  std::optional<Bytes> size;     ///< Once it is cured.
  bool has_default_size = false;
  bool webhook_fixes_it = false;
  bool cure_needs_webhook = false;  ///< The step that brings the webhook in is still to be added.
};

/// The risks in one pod's spec under these rules, whether or not the webhook covers it.
std::vector<Risk> find_risks(const Pod& pod, const Rules& rules, const advice::Webhooks& webhooks,
                             const Kubectl& kubectl);

/// What the advisor makes of the pod's status and arguments.
std::optional<Risk> find_trouble(const Pod& pod, const Rules& rules,
                                 const advice::Webhooks& webhooks, const Kubectl& kubectl);

/// The setting `existing: raise` as a second cure, if it would give the pod's successor at least
/// this size. Otherwise its text is empty.
advice::Step offer_to_raise(const Pod& pod, Rules rules, Bytes least,
                            const advice::Webhooks& webhooks);

/// Adds the command that makes these changes in the pod's template, or with none only restarts the
/// pods. There is a command only where their owner replaces them safely.
advice::Step with_rollout(advice::Step step, const Pod& pod, Changes changes,
                          const advice::Recreation& recreation, const cluster::Snapshot& snapshot);

}  // namespace shm_injector::audit
