#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/kubectl.h"
#include "cluster/release.h"
#include "cluster/snapshot.h"

/// Would the webhook reach this pod, and if not, why? Every tool asks here.
namespace shm_injector::advice {

using cluster::Namespace;
using cluster::Pod;
using cluster::Release;
using cluster::RulesSource;

/// Why the webhook did not change a pod that it has a change for.
enum class MissCause : std::uint8_t {
  kNotInstalled,
  kPreview,
  kNamespaceExcluded,
  kLabelNearMiss,
  kNotOptedIn,
  kLevelTooLow,
  kPodNotSelected,
  kReportMode,
  kChangedSince,
  kOlderThanWebhook,
  kOlderThanOptIn,
  kCallFailed,
  kUnknown,
};

std::string_view code_of(MissCause cause);

/// Whether a release's webhook is called for one pod, and if it is not, why not.
struct Coverage {
  MissCause cause = MissCause::kUnknown;
  std::string sentence;  ///< In lower case, with no full stop.
  /// The arguments of `kubectl label` that bring the namespace in, if it is or may be outside.
  std::vector<std::string> labels;
  Level labelled_level = Level::kTrue;  ///< The level that those labels give.
  /// The level that the configuration must be given, where no namespace label can give it.
  std::optional<Level> level_to_configure;
  bool only_reports = false;  ///< Whatever the cause, the namespace is in report mode.
  bool namespace_is_known = false;
  /// The next two are false where they are not known. A user who may read little still has the
  /// pod's own record of the webhook.
  bool is_installed = false;
  bool is_called = false;

  /// Whether the selectors are known to leave the pod out.
  [[nodiscard]] bool is_outside() const;
  /// Whether labels on the namespace are all that it could take to have the pod's successor
  /// patched.
  [[nodiscard]] bool is_attainable() const;
};

/// That of a pod which the webhook is known to be called for.
inline const Coverage kCovered{.is_installed = true, .is_called = true};

/// That of a namespace which our label would bring to the level auto.
Coverage coverage_at_auto(bool namespace_is_known);

/// The command that gives the namespace `coverage.labels`. It overwrites only labels that were
/// seen, since one that was not may already give a higher level.
std::string label_command(const Kubectl& kubectl, const std::string& namespace_name,
                          const Coverage& coverage);

/// The installed releases, or the preview that stands in for them.
class Webhooks {
 public:
  /// Adds a caveat to the snapshot for each doubt about a release. The snapshot must outlive this.
  explicit Webhooks(cluster::Snapshot& snapshot, const std::optional<Policy>& preview = {});

  [[nodiscard]] const cluster::Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] const std::vector<Release>& releases() const { return releases_; }

  /// The first whose selectors let the pod in, or else the first.
  [[nodiscard]] const Release& release_for(const Pod& pod) const;
  /// That of the pod's namespace. It is the lowest if the namespace is outside or unknown.
  [[nodiscard]] Level level_of(const Pod& pod) const;
  /// Those of the pod's namespace, at its level.
  [[nodiscard]] Rules rules_for(const Pod& pod) const;

  /// The pod is ML from the level `needed`. If the namespace is not at that level, the labels bring
  /// it to `wanted` or higher.
  [[nodiscard]] Coverage coverage(const Pod& pod, Level needed = Level::kTrue,
                                  Level wanted = Level::kTrue) const;

  /// The Helm value that sets a key of the configuration to a word, in the pod's namespace.
  [[nodiscard]] std::string setting(const Pod& pod, std::string_view key,
                                    std::string_view word) const;

 private:
  const cluster::Snapshot& snapshot_;
  std::vector<Release> releases_;
};

}  // namespace shm_injector::advice
