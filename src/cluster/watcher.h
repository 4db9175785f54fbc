#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "cluster/api_client.h"

namespace shm_injector::cluster {

/// Calls `watch` repeatedly on its own thread, each time with a new connection, until the Watcher
/// is destroyed. An exception from `watch` ends only that one call.
class Watcher {
 public:
  Watcher(ApiAccess access, std::function<void(ApiClient&)> watch);

  /// Calls `on_event` whenever one object may have changed. Events can be missed, so poll as well.
  Watcher(ApiAccess access, const std::string& collection, const std::string& name,
          std::function<void()> on_event);
  ~Watcher();

 private:
  void watch_once();

  ApiAccess access_;
  std::function<void(ApiClient&)> watch_;
  std::mutex mutex_;
  std::shared_ptr<ApiClient> client_;
  std::atomic<bool> finished_ = false;
  std::jthread thread_;
};

}  // namespace shm_injector::cluster
