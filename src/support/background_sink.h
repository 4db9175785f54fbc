#pragma once

#include <spdlog/sinks/base_sink.h>

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace shm_injector::log {

/// Collects lines, and writes them to standard error on a thread of its own: within a tenth of a
/// second, or at once after `flush`. No caller waits for the write. spdlog's asynchronous logger
/// wakes its thread for every line, which costs the server 7 to 10% of its rate.
class BackgroundSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  /// `on_dropped` is called with the number of dropped lines, once the buffer has room again. It
  /// may log.
  explicit BackgroundSink(std::function<void(std::size_t lines)> on_dropped);

  /// Returns once every line so far is written. Later lines are never written.
  void finish();

 private:
  void sink_it_(const spdlog::details::log_msg& message) override;
  void flush_() override;
  void write_until(const std::stop_token& stop);

  std::function<void(std::size_t)> on_dropped_;
  std::string waiting_;
  std::size_t dropped_ = 0;
  bool urgent_ = false;
  std::condition_variable_any woken_;
  std::jthread writer_;
};

}  // namespace shm_injector::log
