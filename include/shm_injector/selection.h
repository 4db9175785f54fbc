#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shm_injector/policy.h"
#include "shm_injector/reason.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// Says what makes the workload ML, or returns nothing if it is not ML. The words are ours or the
/// configuration's, such as "preset:kserve", "accelerator:nvidia.com/gpu", "image:vllm", "selector"
/// or "volume". It is empty for our own label or size annotation, and where only `match.all`
/// applies.
std::optional<std::string> find_match(const Workload& workload, const Rules& rules);

/// Whether the workload has our label or asks for a size.
bool asks_for_volume(const Workload& workload);

bool is_ml(const Workload& workload, const Rules& rules);

struct Exclusion {
  Reason reason;
  std::string_view sentence;
};

/// Why a workload must get no patch at all even if it is ML, or nothing if it may get one.
std::optional<Exclusion> find_exclusion(const Workload& workload, const Rules& rules = {});

/// The largest count among the container's accelerator resources, since some plugins name one
/// device twice. A resource that counts memory or cores stands for one device. If the container has
/// no accelerator resource, each of its claims counts as one.
std::int64_t accelerator_count(const Container& container, const Rules& rules);

/// Whether the rules, or a platform that the workload belongs to, list the container's name as a
/// helper. A container that asks for an accelerator by name is never a helper.
bool is_helper(const Workload& workload, const Container& container, const Rules& rules);

/// The container whose memory decides the size. Null only if there is no app container.
const Container* find_main_container(const Workload& workload, const Rules& rules);

}  // namespace shm_injector
