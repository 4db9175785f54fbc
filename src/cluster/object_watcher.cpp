#include "cluster/object_watcher.h"

#include <utility>

#include "support/log.h"
#include "support/pause.h"

namespace shm_injector::cluster {

using namespace std::chrono_literals;

ObjectWatcher::ObjectWatcher(ApiAccess access, std::string collection, std::string name,
                             std::function<void()> on_event)
    : access_(std::move(access)),
      collection_(std::move(collection)),
      name_(std::move(name)),
      on_event_(std::move(on_event)),
      thread_([this](const std::stop_token& stop) {
        do {
          watch_once();
        } while (pause_for(stop, 1s));
        finished_ = true;
      }) {}

ObjectWatcher::~ObjectWatcher() {
  thread_.request_stop();
  // Repeated, since an interrupt that comes just before the call begins does nothing.
  for (; !finished_; std::this_thread::sleep_for(10ms)) {
    const std::scoped_lock lock(mutex_);
    if (client_) client_->interrupt();
  }
}

void ObjectWatcher::watch_once() {
  try {
    const auto client = std::make_shared<ApiClient>(access_);
    {
      const std::scoped_lock lock(mutex_);
      client_ = client;
    }
    client->watch(collection_, name_, on_event_);
  } catch (const std::exception& error) {
    log::debug("watch ended", {{"cause", error.what()}});
  }
}

}  // namespace shm_injector::cluster
