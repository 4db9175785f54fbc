#include "shm_injector/platforms.h"

#include <algorithm>
#include <unordered_map>

#include "core/platform_data.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

struct PlatformSelector {
  const Preset* platform;
  const LabelSelector* selector;
};

/// Indexes each selector by its first key, which a matching pod must have. A pod has only a few
/// labels, so looking those up costs far less than trying every selector.
const auto& selectors_by_first_key() {
  static const auto index = [] {
    std::unordered_map<std::string_view, std::vector<PlatformSelector>> built;
    for (const Preset& platform : known_presets()) {
      for (const auto& selector : platform.selectors) {
        built[selector.requirements.front().key].push_back({&platform, &selector});
      }
    }
    return built;
  }();
  return index;
}

/// If a workload has no containers, only its labels are known, so the labels alone decide.
bool has_needed_container(const Workload& workload, const Preset& platform, std::string_view key) {
  const auto needed = platform.needs_container.find(key);
  return needed == platform.needs_container.end() || workload.containers.empty() ||
         std::ranges::any_of(workload.containers, [&](const Container& container) {
           return !container.is_init && container.name == needed->second;
         });
}

const Preset* variant_for(const Workload& workload, const Preset* platform) {
  const auto matches = [&](const auto& selector) { return selector.matches(workload.labels); };
  for (const Preset& variant : platform->variants) {
    if (std::ranges::any_of(variant.selectors, matches)) return &variant;
  }
  return platform;
}

}  // namespace

const std::vector<Preset>& known_presets() { return platform_data().presets; }
std::vector<std::string> known_preset_names() { return platform_data().preset_names; }
const std::vector<std::string>& default_helper_containers() { return platform_data().helpers; }

const std::vector<std::string>& default_accelerator_resources() {
  return platform_data().device_resources;
}

std::vector<const Preset*> platforms_of(const Workload& workload) {
  std::vector<const Preset*> found;
  if (workload.kind == WorkloadKind::kNotebook) {
    found.push_back(&*std::ranges::find(known_presets(), true, &Preset::matches_notebooks));
  }
  const auto& index = selectors_by_first_key();
  for (const auto& [key, value] : workload.labels) {
    const auto candidates = index.find(key);
    if (candidates == index.end()) continue;
    for (const auto& [platform, selector] : candidates->second) {
      if (selector->matches(workload.labels) && has_needed_container(workload, *platform, key) &&
          !std::ranges::contains(found, platform)) {
        found.push_back(platform);
      }
    }
  }
  std::ranges::sort(found);
  for (const Preset*& platform : found) platform = variant_for(workload, platform);
  return found;
}

const Preset* supplier_of(const Workload& workload, const Volume& volume) {
  for (const Preset* platform : platforms_of(workload)) {
    if (!volume.name.empty() && platform->shm.volume == volume.name) return platform;
  }
  return nullptr;
}

bool is_accelerator_share(std::string_view resource) {
  return any_glob_matches(platform_data().share_resources, resource);
}

}  // namespace shm_injector
