#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/rules.h"

namespace shm_injector {

/// The values of a namespace's label. Each level includes all the pods of the level before it.
enum class Level : std::uint8_t { kTrue, kAuto, kAll };

inline constexpr std::array kLevels = {Level::kTrue, Level::kAuto, Level::kAll};

/// "true", "auto" or "all".
std::string_view level_name(Level level);

/// A copy of the rules that also matches every pod that `level` matches.
Rules at_level(Rules rules, Level level);

struct NamespaceRules {
  std::vector<std::string> names;  ///< Globs.
  /// These rules are complete: each entry is merged with the top level when the file is loaded.
  Rules rules;
};

struct Policy {
  Rules defaults;
  std::vector<NamespaceRules> namespaces;

  /// The rules of the first entry of `namespaces` that matches, or else the defaults.
  [[nodiscard]] const Rules& rules_for(std::string_view namespace_name) const;

  /// A copy of this policy that, in every namespace, also matches every pod that `level` matches.
  [[nodiscard]] Policy at(Level level) const;
};

}  // namespace shm_injector
