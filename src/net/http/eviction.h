#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>

namespace shm_injector {

/// What a connection is doing at the moment when another needs its place.
struct Activity {
  bool is_waiting = false;   ///< It is waiting for its peer, and not for our own work.
  bool is_idle = false;      ///< Between two requests.
  bool has_served = false;   ///< It has carried a request that got a 200.
  bool is_favoured = false;  ///< Its requests carry the favoured User-Agent.
  /// The time since its present handshake, request, reply or idleness began.
  std::chrono::steady_clock::duration elapsed{};
};

/// Which connection to close for a new one, if any can be spared. Connections that have never
/// served a request go first, and the favoured client's go after other idle ones.
std::optional<std::size_t> choose_to_evict(std::span<const Activity> connections);

}  // namespace shm_injector
