#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "shm_injector/policy.h"

namespace shm_injector::cluster {

/// Where the rules that a tool judges by come from.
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
  /// False if the configuration was not read, so `policy` holds the defaults.
  bool policy_is_known = false;

  /// The entry that selects a namespace with these labels, or null.
  [[nodiscard]] const WebhookEntry* entry_for(const StringMap& namespace_labels) const;
  /// The lowest entry that is at least at this level, or null.
  [[nodiscard]] const WebhookEntry* entry_from(Level level) const;
};

/// The Pods and the Deployment of one release.
std::vector<const ConfigCarrier*> carriers_of(const Registration& registration,
                                              const Snapshot& snapshot);

/// The releases to judge by. There is at least one, and all have the same `rules_source`. `preview`
/// is the user's own configuration. Any doubt about a release's settings is noted in the snapshot.
std::vector<Release> find_releases(Snapshot& snapshot, const std::optional<Policy>& preview);

}  // namespace shm_injector::cluster
