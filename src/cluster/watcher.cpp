#include "cluster/watcher.h"

#include <utility>

#include "support/log.h"
#include "support/pause.h"

namespace shm_injector::cluster {

using namespace std::chrono_literals;

Watcher::Watcher(ApiAccess access, const std::string& collection, const std::string& name,
                 std::function<void()> on_event)
    // An RBAC rule with resourceNames allows a watch only with this field selector.
    : Watcher(std::move(access), [path = collection + "?fieldSelector=metadata.name%3D" + name,
                                  on_event = std::move(on_event)](ApiClient& client) {
        client.watch(path, [&](auto /*event*/) { on_event(); });
      }) {}

Watcher::Watcher(ApiAccess access, std::function<void(ApiClient&)> watch)
    : access_(std::move(access)),
      watch_(std::move(watch)),
      thread_([this](const std::stop_token& stop) {
        do {
          watch_once();
        } while (pause_for(stop, 1s));
        finished_ = true;
      }) {}

Watcher::~Watcher() {
  thread_.request_stop();
  // The interrupt is repeated, since one that comes just before the call begins does nothing.
  for (; !finished_; std::this_thread::sleep_for(10ms)) {
    const std::scoped_lock lock(mutex_);
    if (client_) client_->interrupt();
  }
}

void Watcher::watch_once() {
  try {
    const auto client = std::make_shared<ApiClient>(access_);
    {
      const std::scoped_lock lock(mutex_);
      client_ = client;
    }
    watch_(*client);
  } catch (const std::exception& error) {
    log::debug("watch ended", {{"cause", error.what()}});
  }
}

}  // namespace shm_injector::cluster
