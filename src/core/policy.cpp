#include "shm_injector/policy.h"

#include <utility>

#include "shm_injector/text.h"

namespace shm_injector {

std::string_view level_name(Level level) {
  constexpr std::array<std::string_view, kLevels.size()> kNames = {"true", "auto", "all"};
  return kNames.at(std::to_underlying(level));
}

Rules Rules::at(Level level) const {
  Rules raised = *this;
  raised.match.automatic |= level >= Level::kAuto;
  raised.match.all |= level == Level::kAll;
  return raised;
}

const Rules& Policy::rules_for(std::string_view namespace_name) const {
  for (const auto& entry : namespaces) {
    if (any_glob_matches(entry.names, namespace_name)) return entry.rules;
  }
  return defaults;
}

Policy Policy::at(Level level) const {
  Policy raised{.defaults = defaults.at(level)};
  for (const auto& [names, rules] : namespaces)
    raised.namespaces.push_back({names, rules.at(level)});
  return raised;
}

}  // namespace shm_injector
