#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "cluster/api_client.h"

namespace shm_injector::cluster {

/// Calls `on_event`, on a thread of its own, whenever one object may have changed. It reconnects
/// for as long as it lives. It is only a wake-up call: events can be missed, so poll as well.
class ObjectWatcher {
 public:
  ObjectWatcher(ApiAccess access, std::string collection, std::string name,
                std::function<void()> on_event);
  ~ObjectWatcher();

 private:
  void watch_once();

  ApiAccess access_;
  std::string collection_;
  std::string name_;
  std::function<void()> on_event_;
  std::mutex mutex_;
  std::shared_ptr<ApiClient> client_;
  std::atomic<bool> finished_ = false;
  std::jthread thread_;
};

}  // namespace shm_injector::cluster
