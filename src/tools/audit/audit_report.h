#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/kubectl.h"
#include "cluster/release.h"
#include "cluster/snapshot.h"
#include "tools/audit/risks.h"
#include "tools/report/report.h"

namespace shm_injector::audit {

using advice::Cause;
using advice::Reach;
using cluster::Basis;
using cluster::Owner;
using cluster::Snapshot;

using Fix = report::Cure;

/// The pods of one owner that have the same risk for the same cause. All text is printable.
struct Finding {
  std::string namespace_name;
  Owner owner;
  std::vector<std::string> pods;
  Risk risk;
  Reach reach;  ///< This explains the risk only if the webhook would have fixed it.
  Fix fix;
  /// Set only for pods that have the default size.
  cluster::Health health = cluster::Health::kFine;

  /// The risk and its cause, as a sentence.
  [[nodiscard]] std::string detail() const;
};

struct Report {
  Basis basis = Basis::kAssumed;
  std::vector<std::string> webhooks;  ///< The names of the registrations, if it is installed.
  std::vector<std::string> caveats;
  std::vector<cluster::Unread> unread;
  std::size_t pods = 0;
  std::size_t ml_pods = 0;
  std::size_t pods_at_risk = 0;
  std::size_t unmatched_pods = 0;  ///< Live ones that only the level auto would help.
  std::size_t victims = 0;        ///< Those with the default size that failed or are crash-looping.
  std::size_t fallback_pods = 0;  ///< Live ones that the fallback policy patched.
  bool configuration_is_known = false;
  std::vector<Finding> findings;  ///< Risks before notes, then by namespace and owner.
};

/// Judges every pod, by `preview` if that is set, and at its namespace's level or `least_level`,
/// whichever is higher. `kubectl` only shapes the commands of the fixes.
Report judge(Snapshot snapshot, const std::optional<Policy>& preview, const Kubectl& kubectl = {},
             Level least_level = Level::kTrue);

/// As docs/audit.md describes it.
report::Report present(const Report& audit);

}  // namespace shm_injector::audit
