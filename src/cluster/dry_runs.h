#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <nlohmann/json_fwd.hpp>

#include "cluster/connection.h"

namespace shm_injector::cluster {

/// Creates objects as server-side dry runs, at a bounded rate, up to a number and for a limited
/// time.
class DryRuns {
 public:
  /// An error's cause is the same for two objects that are refused alike.
  using Answer = std::expected<ApiClient::Created, ApiError>;

  explicit DryRuns(ApiClient& api, std::size_t most = SIZE_MAX) : api_(api), left_(most) {}

  /// `object` needs a `generateName`.
  Answer send(Collection collection, nlohmann::json object);

 private:
  using Clock = std::chrono::steady_clock;

  ApiClient& api_;
  std::size_t left_;
  Clock::duration spent_{};
  Clock::time_point next_call_;
};

}  // namespace shm_injector::cluster
