#include "net/http/open_connections.h"

#include <algorithm>

#include "net/http/connection.h"
#include "net/http/eviction.h"

namespace shm_injector {

void OpenConnections::add(Connection& connection) {
  const std::scoped_lock lock(mutex_);
  connections_.push_back(&connection);
  if (cutting_) connection.cut();
}

void OpenConnections::remove(Connection& connection) {
  const std::scoped_lock lock(mutex_);
  std::erase(connections_, &connection);
}

std::size_t OpenConnections::size() const {
  const std::scoped_lock lock(mutex_);
  return connections_.size();
}

bool OpenConnections::evict_one() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::vector<Activity> activities(connections_.size());
  std::ranges::transform(connections_, activities.begin(),
                         [&](const Connection* connection) { return connection->activity(now); });
  while (const auto chosen = choose_to_evict(activities)) {
    if (connections_[*chosen]->evict()) return true;
    activities[*chosen].is_waiting = false;
  }
  return false;
}

void OpenConnections::cut_all() {
  const std::scoped_lock lock(mutex_);
  cutting_ = true;
  for (const Connection* connection : connections_) connection->cut();
}

}  // namespace shm_injector
