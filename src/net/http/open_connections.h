#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace shm_injector {

class Connection;

/// The connections of one server, for the threads that count them or end them from outside.
class OpenConnections {
 public:
  void add(Connection& connection);
  /// Call this before the socket is closed, since the socket's number may then be reused.
  void remove(Connection& connection);

  [[nodiscard]] std::size_t size() const;

  /// Ends the connection that `choose_to_evict` picks. False if it picks none.
  bool evict_one();

  /// Ends every connection, and any that is added later.
  void cut_all();

 private:
  mutable std::mutex mutex_;
  std::vector<Connection*> connections_;
  bool cutting_ = false;
};

}  // namespace shm_injector
