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

/// Why the webhook did not change a pod that its rules say it should change.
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
  /// The next two are false if the answer is unknown. For a user with few permissions, the answer
  /// comes from the record that the webhook left on the pod.
  bool is_installed = false;
  bool is_called = false;

  /// Whether the selectors are known to leave the pod out.
  [[nodiscard]] bool is_outside() const;
  /// Whether the pod's replacement can be patched at all. It cannot if the namespace is excluded by
  /// name, or if the objectSelector leaves the pod out.
  [[nodiscard]] bool is_attainable() const;
};

/// The coverage of a pod that the webhook is known to be called for.
inline const Coverage kCovered{.is_installed = true, .is_called = true};

/// The coverage of a namespace that still needs our label for the level auto.
Coverage coverage_at_auto(bool namespace_is_known);

/// The command that puts `coverage.labels` on the namespace. It has --overwrite only if the
/// namespace was read, since a label that we have not seen may already give a higher level.
std::string label_command(const Kubectl& kubectl, const std::string& namespace_name,
                          const Coverage& coverage);

/// The installed releases, or the preview that stands in for them.
class Webhooks {
 public:
  /// Adds a caveat to the snapshot for each doubt about a release. The snapshot must outlive this.
  explicit Webhooks(cluster::Snapshot& snapshot, const std::optional<Policy>& preview = {});

  [[nodiscard]] const cluster::Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] const std::vector<Release>& releases() const { return releases_; }

  /// The first release whose selectors let the pod in, or else the first release.
  [[nodiscard]] const Release& release_for(const Pod& pod) const;
  /// The level of the pod's namespace, or the lowest level if that is not selected or not known.
  [[nodiscard]] Level level_of(const Pod& pod) const;
  /// The rules for the pod's namespace, at that namespace's level.
  [[nodiscard]] Rules rules_for(const Pod& pod) const;

  /// `needed` is the lowest level at which the pod counts as ML. If the namespace is below it, the
  /// labels in the result raise the namespace to `wanted` or higher.
  [[nodiscard]] Coverage coverage(const Pod& pod, Level needed = Level::kTrue,
                                  Level wanted = Level::kTrue) const;

  /// The Helm value that sets the configuration's `key` to `word` for the pod's namespace.
  [[nodiscard]] std::string setting(const Pod& pod, std::string_view key,
                                    std::string_view word) const;

 private:
  const cluster::Snapshot& snapshot_;
  std::vector<Release> releases_;
};

}  // namespace shm_injector::advice
