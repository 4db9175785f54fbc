#include "net/http/connection_threads.h"

#include <system_error>
#include <utility>

#include "net/http/server_limits.h"

namespace shm_injector {

ConnectionThreads::ConnectionThreads(std::size_t cap, std::function<bool()> evict_one,
                                     std::function<void()> on_refused)
    : cap_(cap), evict_one_(std::move(evict_one)), on_refused_(std::move(on_refused)) {}

bool ConnectionThreads::enqueue(std::function<void()> serve) {
  if (start(serve) || (make_room() && start(serve))) return true;
  on_refused_();
  return false;
}

void ConnectionThreads::shutdown() {
  std::jthread last;
  std::unique_lock lock(mutex_);
  one_ended_.wait(lock, [this] { return running_.empty(); });
  last = std::move(last_ended_);
}

bool ConnectionThreads::start(const std::function<void()>& serve) {
  const std::scoped_lock lock(mutex_);
  if (running_.size() >= cap_) return false;
  const auto slot = running_.emplace(running_.end());
  try {
    *slot = std::jthread([this, slot, serve] {
      serve();
      retire(slot);
    });
    return true;
  } catch (const std::system_error&) {
    // The pod's limit on processes can be lower than our cap.
    running_.erase(slot);
    return false;
  }
}

bool ConnectionThreads::make_room() {
  // The thread that ended is joined when this function returns, since until then it counts against
  // the pod's limit on processes.
  std::jthread ended;
  std::unique_lock lock(mutex_);
  const std::size_t before = running_.size();
  if (evict_one_()) {
    one_ended_.wait_for(lock, limits::kStall, [&] { return running_.size() < before; });
  }
  ended = std::move(last_ended_);
  return running_.size() < cap_;
}

void ConnectionThreads::retire(std::list<std::jthread>::iterator self) {
  std::jthread previous;
  const std::scoped_lock lock(mutex_);
  previous = std::exchange(last_ended_, std::move(*self));
  running_.erase(self);
  one_ended_.notify_all();
}

}  // namespace shm_injector
