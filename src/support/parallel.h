#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace shm_injector {

/// Calls `work(item)` for each item, on up to `width` threads. If a call throws, the exception is
/// thrown again here once the other threads have finished.
void for_each_in_parallel(auto& items, std::size_t width, auto work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(width, items.size()));
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (auto index = next++; index < items.size(); index = next++) work(items[index]);
    });
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace shm_injector
