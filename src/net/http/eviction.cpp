#include "net/http/eviction.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "net/http/server_limits.h"

namespace shm_injector {
namespace {

/// The connection with the highest rank is closed first.
enum class Rank : std::uint8_t {
  kKept,
  kJustOpened,
  kFavouredAndIdle,
  kServedAndIdle,
  kServedAndStalled,
  kUnused
};

Rank rank_of(const Activity& connection, bool unused_are_many) {
  if (!connection.is_waiting) return Rank::kKept;
  const bool is_stalled = connection.elapsed >= limits::kStall;
  // A burst from the API server also opens unused connections, which must not evict each other.
  if (!connection.has_served)
    return is_stalled || unused_are_many ? Rank::kUnused : Rank::kJustOpened;
  if (connection.is_idle)
    return connection.is_favoured ? Rank::kFavouredAndIdle : Rank::kServedAndIdle;
  return is_stalled ? Rank::kServedAndStalled : Rank::kKept;
}

}  // namespace

std::optional<std::size_t> choose_to_evict(std::span<const Activity> connections) {
  const auto unused = std::ranges::count(connections, false, &Activity::has_served);
  const bool unused_are_many = unused >= std::ssize(connections) / 4;
  const auto chosen = std::ranges::max_element(connections, {}, [&](const Activity& connection) {
    return std::pair(rank_of(connection, unused_are_many), connection.elapsed);
  });
  if (chosen == connections.end() || rank_of(*chosen, unused_are_many) == Rank::kKept) {
    return std::nullopt;
  }
  return chosen - connections.begin();
}

}  // namespace shm_injector
