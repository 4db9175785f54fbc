#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/release.h"
#include "cluster/snapshot.h"

namespace shm_injector::audit {

using cluster::Basis;
using cluster::Namespace;
using cluster::Pod;
using cluster::Release;

/// Why the webhook did not change a pod that it has a change for.
enum class Cause : std::uint8_t {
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

std::string_view code_of(Cause cause);

/// Whether a release's webhook is called for one pod, and if it is not, why not.
struct Reach {
  Cause cause = Cause::kUnknown;
  std::string sentence;  ///< In lower case, with no full stop.
  /// The arguments of `kubectl label` that bring the namespace in, if it is or may be outside.
  std::vector<std::string> labels;
  Level labelled_level = Level::kTrue;  ///< The level that those labels give.
  /// The level that the configuration must be given, where no namespace label can give it.
  std::optional<Level> level_to_configure;

  /// Whether the selectors are known to leave the pod out.
  [[nodiscard]] bool is_outside() const;
  /// Whether labels on the namespace are all that it could take to have the pod's successor
  /// patched.
  [[nodiscard]] bool is_attainable() const;
};

/// `in` is the pod's namespace, or null if that could not be read. The pod is ML from the level
/// `needed`. If the namespace is not at that level, `labels` bring it to `wanted` or higher.
Reach find_reach(const Pod& pod, const Namespace* in, const Release& release,
                 Level needed = Level::kTrue, Level wanted = Level::kTrue);

}  // namespace shm_injector::audit
