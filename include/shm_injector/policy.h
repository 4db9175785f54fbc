#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/label_selector.h"
#include "shm_injector/platforms.h"
#include "shm_injector/quantity.h"

namespace shm_injector {

/// The values of a namespace's label. Each level includes all the pods of the level before it.
enum class Level : std::uint8_t { kTrue, kAuto, kAll };

inline constexpr std::array kLevels = {Level::kTrue, Level::kAuto, Level::kAll};

/// "true", "auto" or "all".
std::string_view level_name(Level level);

enum class Mode : std::uint8_t { kApply, kReport };

/// What to do with an author's Memory emptyDir at /dev/shm.
enum class Existing : std::uint8_t {
  kCap,  ///< Give it a sizeLimit if it has none.
  kKeep,
  kRaise,  ///< As `kCap`, and raise a sizeLimit that is under the size that we would derive.
};

struct SizeRules {
  Percent percent{50};
  Bytes fallback = 2 * kGi;
  Bytes per_accelerator = 8 * kGi;
  std::optional<Bytes> min;
  std::optional<Bytes> max;
};

struct MatchRules {
  std::vector<std::string> presets = default_presets();
  std::vector<LabelSelector> selectors;
  bool accelerators = false;
  bool all = false;
  bool automatic = false;           ///< `match.auto`.
  std::vector<std::string> images;  ///< Globs, as `image_matches` reads them.
};

/// Globs for what marks a pod that our volume would harm, or would not help.
struct ExcludeRules {
  std::vector<std::string> resources;
  std::vector<std::string> runtime_classes = {"*gvisor*", "*runsc*"};
};

/// The settings in force in one namespace. Default-constructed, they are the product's defaults.
struct Rules {
  Mode mode = Mode::kApply;
  SizeRules size;
  Existing existing = Existing::kCap;
  MatchRules match;
  std::vector<std::string> helper_containers = default_helper_containers();          ///< Globs.
  std::vector<std::string> accelerator_resources = default_accelerator_resources();  ///< Globs.
  ExcludeRules exclude;
  bool joblib_temp_folder = true;
  StringMap injected_annotations;

  /// A copy of these rules that also matches every pod that `level` matches.
  [[nodiscard]] Rules at(Level level) const;
};

struct NamespaceRules {
  std::vector<std::string> names;  ///< Globs.
  /// All the rules, since an entry is merged with the top level when the file is loaded.
  Rules rules;
};

struct Policy {
  Rules defaults;
  std::vector<NamespaceRules> namespaces;

  /// The first entry of `namespaces` that matches, or else the defaults.
  [[nodiscard]] const Rules& rules_for(std::string_view namespace_name) const;

  /// A copy of this policy that, in every namespace, also matches every pod that `level` matches.
  [[nodiscard]] Policy at(Level level) const;
};

}  // namespace shm_injector
