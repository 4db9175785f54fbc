#pragma once

#include <httplib.h>

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace shm_injector {

/// Gives each connection a thread, up to a cap. In cpp-httplib's own pool a connection can wait for
/// a worker that an idle one holds, and the API server keeps 25 of them idle. A few workers on
/// epoll would not do either, because the library blocks, so a few slow peers would stop the
/// server.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  /// `evict_one` makes some connection end, or returns false if none can be spared.
  ConnectionThreads(std::size_t cap, std::function<bool()> evict_one,
                    std::function<void()> on_refused);

  /// Returns false if no thread can be had, and the library then closes the socket.
  bool enqueue(std::function<void()> serve) override;

  /// Returns once every connection has ended.
  void shutdown() override;

 private:
  bool start(const std::function<void()>& serve);
  bool make_room();
  void retire(std::list<std::jthread>::iterator self);

  std::size_t cap_;
  std::function<bool()> evict_one_;
  std::function<void()> on_refused_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::list<std::jthread> running_;
  std::jthread last_ended_;  ///< A thread cannot join itself, so each joins the one before.
};

}  // namespace shm_injector
