#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace shm_injector {

/// Bytes that concurrent requests share. It must outlive its leases.
class ByteBudget {
 public:
  /// Gives its bytes back when the last copy goes.
  using Lease = std::shared_ptr<void>;

  explicit ByteBudget(std::size_t bytes) : available_(bytes) {}

  /// Null if that many are not to be had now.
  Lease try_lease(std::size_t bytes) {
    auto available = available_.load();
    do {
      if (available < bytes) return nullptr;
    } while (!available_.compare_exchange_weak(available, available - bytes));
    return {this, [this, bytes](void* /*budget*/) { available_ += bytes; }};
  }

 private:
  std::atomic<std::size_t> available_;
};

}  // namespace shm_injector
