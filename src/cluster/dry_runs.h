#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <nlohmann/json_fwd.hpp>

#include "cluster/connection.h"

namespace shm_injector::cluster {

/// Creates objects as server-side dry runs, with limits on their rate, number and total time.
class DryRuns {
 public:
  /// A refusal's cause omits the object's name, so the same refusal of two objects reads the same.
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
