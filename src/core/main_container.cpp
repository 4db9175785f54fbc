#include <algorithm>
#include <utility>

#include "core/accelerators.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using Evidence = Accelerators::Evidence;

Bytes stated_memory(const Container& container) {
  return container.memory_limit.value_or(container.memory_request.value_or(0));
}

bool is_helper_on(const std::vector<const Preset*>& platforms, const Container& container,
                  const Rules& rules) {
  const auto lists_it = [&](const Preset* platform) {
    return any_glob_matches(platform->helpers, container.name);
  };
  return (any_glob_matches(rules.helper_containers, container.name) ||
          std::ranges::any_of(platforms, lists_it)) &&
         accelerators_of(container, rules).evidence != Evidence::kNamed;
}

}  // namespace

bool is_helper(const Workload& workload, const Container& container, const Rules& rules) {
  return is_helper_on(platforms_of(workload), container, rules);
}

const Container* find_main_container(const Workload& workload, const Rules& rules) {
  const auto platforms = platforms_of(workload);
  std::vector<const Container*> candidates;
  std::vector<const Container*> helpers;
  for (const auto& container : workload.containers) {
    if (container.is_init) continue;
    (is_helper_on(platforms, container, rules) ? helpers : candidates).push_back(&container);
  }
  if (candidates.empty()) candidates = std::move(helpers);
  if (candidates.size() <= 1) return candidates.empty() ? nullptr : candidates.front();

  const auto rank = [&](const Container* container) {
    return std::pair(accelerators_of(*container, rules).evidence, stated_memory(*container));
  };
  const Container* largest = *std::ranges::max_element(candidates, {}, rank);
  // If the first container states no memory and the others are small, the others are its sidecars.
  const auto [evidence, memory] = rank(largest);
  const bool first_is_main =
      evidence == Evidence::kNone && stated_memory(*candidates.front()) == 0 && memory <= kGi;
  return first_is_main ? candidates.front() : largest;
}

}  // namespace shm_injector
