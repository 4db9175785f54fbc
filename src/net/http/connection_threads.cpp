#include "net/http/connection_threads.h"

#include <system_error>
#include <utility>

namespace shm_injector {

ConnectionThreads::ConnectionThreads(std::size_t cap, std::function<void()> on_refused)
    : cap_(cap), on_refused_(std::move(on_refused)) {}

bool ConnectionThreads::enqueue(std::function<void()> serve) {
  if (start(std::move(serve))) return true;
  on_refused_();
  return false;
}

void ConnectionThreads::shutdown() {
  std::jthread last;
  std::unique_lock lock(mutex_);
  all_ended_.wait(lock, [this] { return running_.empty(); });
  last = std::move(last_ended_);
}

bool ConnectionThreads::start(std::function<void()> serve) {
  const std::scoped_lock lock(mutex_);
  if (running_.size() >= cap_) return false;
  const auto slot = running_.emplace(running_.end());
  try {
    *slot = std::jthread([this, slot, serve = std::move(serve)] {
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

void ConnectionThreads::retire(std::list<std::jthread>::iterator self) {
  std::jthread previous;
  const std::scoped_lock lock(mutex_);
  previous = std::exchange(last_ended_, std::move(*self));
  running_.erase(self);
  all_ended_.notify_all();
}

}  // namespace shm_injector
