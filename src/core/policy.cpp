#include "shm_injector/policy.h"

#include <utility>

#include "shm_injector/text.h"

namespace shm_injector {

std::string_view level_name(Level level) {
  constexpr std::array<std::string_view, kLevels.size()> kNames = {"true", "auto", "all"};
  return kNames.at(std::to_underlying(level));
}

Rules at_level(Rules rules, Level level) {
  rules.match.automatic |= level >= Level::kAuto;
  rules.match.all |= level == Level::kAll;
  return rules;
}

const Rules& Policy::rules_for(std::string_view namespace_name) const {
  for (const auto& entry : namespaces) {
    if (any_glob_matches(entry.names, namespace_name)) return entry.rules;
  }
  return defaults;
}

Policy Policy::at(Level level) const {
  Policy raised{.defaults = at_level(defaults, level)};
  for (const auto& [names, rules] : namespaces)
    raised.namespaces.push_back({names, at_level(rules, level)});
  return raised;
}

}  // namespace shm_injector
