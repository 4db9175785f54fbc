#include "advice/shm_state.h"

#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector::advice {
namespace {

void note_siblings(const cluster::Pod& pod, const Container& container, ShmState& state) {
  static const Rules defaults;
  const Workload& workload = pod.workload;
  for (const Container& other : workload.containers) {
    if (&other == &container ||
        workload.memory_volume_of(other) != workload.memory_volume_of(container))
      continue;
    state.is_shared |= !is_helper(workload, other, defaults);
    if (pod.history_of(other.name).was_oom_killed) state.killed_sibling = printable(other.name);
  }
}

}  // namespace

void ShmState::take(const cluster::VolumeFigure& figure) {
  size = figure.usage.size;
  used = figure.usage.used;
  left_over = figure.left_over;
  process_memory = figure.process_memory;
}

ShmState shm_state_of(const cluster::Pod& pod, const Container& container) {
  ShmState state{.memory_limit = pod.workload.memory_limit_of(container),
                 .history = pod.history_of(container.name)};
  if (const Volume* volume = pod.workload.memory_volume_of(container)) {
    state.is_memory_volume = true;
    state.size = volume->size_limit ? volume->size_limit : state.memory_limit;
    note_siblings(pod, container, state);
  }
  if (const auto need = pod.stated_needs.find(container.name); need != pod.stated_needs.end()) {
    state.need = need->second;
  }
  return state;
}

}  // namespace shm_injector::advice
