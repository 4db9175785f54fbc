#include "shm_injector/selection.h"

#include <algorithm>

#include "core/accelerators.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using Match = std::optional<std::string>;

Match match_labels(const Workload& workload, const MatchRules& match) {
  for (const Preset* preset : platforms_of(workload)) {
    if ((match.automatic && preset->applies_at_auto) ||
        std::ranges::contains(match.presets, preset->name)) {
      return std::string("preset:").append(preset->name);
    }
  }
  const auto matches = [&](const auto& selector) { return selector.matches(workload.labels); };
  return std::ranges::any_of(match.selectors, matches) ? Match("selector") : std::nullopt;
}

Match match_accelerator(const Workload& workload, const Rules& rules) {
  if (!rules.match.automatic && !rules.match.accelerators) return std::nullopt;
  for (const auto& container : workload.containers) {
    const Accelerators held = accelerators_of(container, rules);
    if (held.count > 0) return "accelerator:" + printable(held.source);
  }
  return std::nullopt;
}

/// Init containers do not count: one may well fetch a model for a web server.
Match match_image(const Workload& workload, const MatchRules& match) {
  for (const auto& container : workload.containers) {
    if (container.is_init) continue;
    for (const auto& pattern : match.images) {
      if (image_matches(pattern, container.image)) return "image:" + printable(pattern);
    }
    if (const auto known = match.automatic ? find_known_image(container.image) : std::nullopt) {
      return std::string("image:").append(*known);
    }
  }
  return std::nullopt;
}

bool mounts_memory_at_shm(const Workload& workload) {
  return std::ranges::any_of(workload.containers, [&](const Container& container) {
    return workload.memory_volume_of(container) != nullptr;
  });
}

}  // namespace

bool asks_for_volume(const Workload& workload) {
  return reads_as(workload.label(keys::kWorkload).value_or(""), "ml") || workload.size_request();
}

Match find_match(const Workload& workload, const Rules& rules) {
  if (asks_for_volume(workload)) return "";
  if (auto match = match_labels(workload, rules.match)) return match;
  if (auto match = match_accelerator(workload, rules)) return match;
  if (auto match = match_image(workload, rules.match)) return match;
  if (rules.match.automatic && mounts_memory_at_shm(workload)) return "volume";
  return rules.match.all ? Match("") : std::nullopt;
}

bool is_ml(const Workload& workload, const Rules& rules) {
  return find_match(workload, rules).has_value();
}

}  // namespace shm_injector
