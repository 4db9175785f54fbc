#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "shm_injector/policy.h"

namespace shm_injector::cluster {

/// What an audit judges by.
enum class RulesSource : std::uint8_t {
  kInstalled,     ///< The release in the cluster.
  kAssumed,       ///< The chart's defaults, since the release could not be looked for.
  kNotInstalled,  ///< The defaults, as a preview.
  kConfig,        ///< The user's file, as a preview.
};

std::string_view code_of(RulesSource rules_source);
std::string_view describe_rules_source(RulesSource rules_source);

struct Release {
  RulesSource rules_source = RulesSource::kAssumed;
  Registration registration;
  Policy policy;
  bool policy_is_known = false;  ///< False where the defaults stand in for one that was not read.

  /// The entry that selects a namespace with these labels, or null.
  [[nodiscard]] const WebhookEntry* entry_for(const StringMap& namespace_labels) const;
  /// The lowest entry that is at least at this level, or null.
  [[nodiscard]] const WebhookEntry* entry_from(Level level) const;
};

/// The Pods and the Deployment of one release.
std::vector<const ConfigCarrier*> carriers_of(const Registration& registration,
                                              const Snapshot& snapshot);

/// The releases to judge by: at least one, and all with the same basis. `preview` is the user's own
/// configuration. Notes in the snapshot each doubt about a release's settings.
std::vector<Release> find_releases(Snapshot& snapshot, const std::optional<Policy>& preview);

}  // namespace shm_injector::cluster
