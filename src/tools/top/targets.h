#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "advice/assessment.h"
#include "cluster/api_client.h"
#include "formats/json/json_view.h"
#include "tools/report/report.h"

namespace shm_injector::top {

/// One /dev/shm. A pod has several if its containers mount different volumes there.
struct Target {
  cluster::Pod pod;
  std::string uid;            ///< The pod's UID, as the kubelet knows it.
  std::string volume;         ///< Empty for the runtime's default /dev/shm.
  std::size_t container = 0;  ///< The index of the first container that sees this /dev/shm.
  advice::ShmState state;
  /// The running containers that see it, with the main one first.
  std::vector<std::string> containers;

  std::optional<Usage> usage;
  std::string why_unknown;  ///< Why `usage` is unset. It is empty if `usage` is set.
  std::string_view source = "kubelet";
  std::optional<std::chrono::seconds> age;

  /// Whether the pod runs in a sandbox with a /dev/shm of its own, which no figure describes.
  [[nodiscard]] bool is_sandboxed() const;
};

/// One target for each memory volume that the pod mounts at /dev/shm, and one for the runtime's
/// default if the main container has that. `read` is what `read_pod` made of `pod`.
std::vector<Target> targets_in(JsonView pod, const cluster::Pod& read, const Rules& rules);

/// Assesses the target, as docs/findings.md describes it.
report::Finding finding_of(const Target& target, const advice::Webhooks& webhooks,
                           const Kubectl& kubectl);

/// Asks the kubelet of each target's node once. False if the user may not do that.
bool ask_kubelets(const cluster::ApiAccess& access, std::vector<Target>& targets);

/// Runs `df` in each target that has no figure yet.
void run_df(const Kubectl& kubectl, std::vector<Target>& targets);

}  // namespace shm_injector::top
