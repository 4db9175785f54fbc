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

/// A finding about /dev/shm, with the sizes for its row of the table. Its sentence has no full stop
/// yet.
struct Risk {
  Finding finding;
  std::optional<Bytes> current;  ///< Empty for a volume with no sizeLimit.
  std::optional<Bytes> size;     ///< The size after the cure.
  bool has_default_size = false;
  bool webhook_fixes_it = false;
  bool cure_needs_webhook = false;  ///< The step that brings the webhook in is still to be added.
};

/// The risks in one pod's spec under these rules, whether or not the webhook covers it.
std::vector<Risk> find_risks(const Pod& pod, const Rules& rules, const advice::Webhooks& webhooks,
                             const Kubectl& kubectl);

/// The risk, if any, that the advisor finds in the pod's status and arguments.
std::optional<Risk> find_trouble(const Pod& pod, const Rules& rules,
                                 const advice::Webhooks& webhooks, const Kubectl& kubectl);

/// Offers the setting `existing: raise` as a second cure, if it would give the next pod at least
/// the size `least`. Otherwise the step's text is empty.
advice::Step offer_to_raise(const Pod& pod, Rules rules, Bytes least,
                            const advice::Webhooks& webhooks);

/// Adds the command that makes `changes` in the pod's template, or that only restarts the pods if
/// there are no changes. No command is added unless the owner replaces its pods safely.
advice::Step with_rollout(advice::Step step, const Pod& pod, Changes changes,
                          const advice::Recreation& recreation, const cluster::Snapshot& snapshot);

}  // namespace shm_injector::audit
