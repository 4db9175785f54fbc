#include <format>

#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"

namespace shm_injector {

Decision decide_resize(const Workload& before, const Workload& after, const Rules& rules) {
  Decision decision{.reason = Reason::kResizeFits,
                    .sentence = "the resize takes no room from /dev/shm"};
  // The main container is chosen from the Pod before the resize, which may well make another
  // container the largest.
  const Container* main = find_main_container(before, rules);
  if (main == nullptr || before.containers.size() != after.containers.size()) return decision;
  const Volume* volume = before.memory_volume_of(*main);
  const bool is_our_concern =
      volume != nullptr && (is_our_volume_name(volume->name) ||
                            (is_ml(before, rules) && !find_exclusion(before, rules)));
  if (!is_our_concern || !volume->size_limit || !before.may_restart) return decision;

  decision.main_container = main->name;
  decision.size = volume->size_limit;
  const Container& resized =
      after.containers[static_cast<std::size_t>(main - before.containers.data())];
  const auto limit = after.memory_limit_of(resized);
  const auto old_limit = before.memory_limit_of(*main);
  if (!limit || (old_limit && limit >= old_limit) || decision.size <= size_ceiling(*limit)) {
    return decision;
  }
  decision.reason = Reason::kResizeTooLow;
  decision.sentence = std::format("/dev/shm stays at {}, too much for {}",
                                  describe_size(*decision.size), describe_limit(after, resized));
  decision.warnings.push_back(std::format("{}, so filling it can stop restarts; use {} or more",
                                          decision.sentence,
                                          format_quantity(limit_with_room_for(*decision.size))));
  return decision;
}

}  // namespace shm_injector
