#include "core/accelerators.h"

#include <algorithm>

#include "core/platform_data.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {

Accelerators accelerators_of(const Container& container, const Rules& rules) {
  using enum Accelerators::Evidence;
  Accelerators most;
  const auto consider = [&](std::int64_t count, std::string_view source) {
    if (count > most.count) most = {kNamed, count, source};
  };
  const bool is_placeholder = std::ranges::contains(platform_data().placeholders, container.name);
  for (const auto& [resource, amount] : container.extended_resources) {
    if (is_placeholder || amount <= most.count) continue;
    // Resources that count memory or cores are checked first, because a wide glob such as
    // huawei.com/Ascend* matches those too.
    if (is_accelerator_share(resource)) {
      consider(1, resource);
    } else if (any_glob_matches(rules.accelerator_resources, resource)) {
      consider(amount, resource);
    }
  }
  consider(container.gpu_fractions, "gpu-fraction");
  if (most.count > 0 || container.device_claims == 0) return most;
  return {kClaimed, container.device_claims, "claim"};
}

std::int64_t accelerator_count(const Container& container, const Rules& rules) {
  return accelerators_of(container, rules).count;
}

}  // namespace shm_injector
