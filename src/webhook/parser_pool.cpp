#include "webhook/parser_pool.h"

#include <sched.h>

namespace shm_injector {

std::pair<JsonParser*, std::unique_lock<std::mutex>> ParserPool::acquire() {
  // The parser that this core used last is still in its cache.
  const auto core = static_cast<unsigned>(sched_getcpu());
  for (std::size_t step = 0; step < slots_.size(); ++step) {
    LockableParser& slot = slots_.at((core + step) % slots_.size());
    if (std::unique_lock lock(slot.mutex, std::try_to_lock); lock) {
      return {&slot.parser, std::move(lock)};
    }
  }
  LockableParser& own = slots_.at(core % slots_.size());
  return {&own.parser, std::unique_lock(own.mutex)};
}

}  // namespace shm_injector
