#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace shm_injector {

/// Receives SIGTERM and SIGINT. If the orderly stop hangs, for example on a log that nothing reads,
/// it ends the process half a second after `drain_timeout` or a second signal.
class StopSignals {
 public:
  /// Construct this before any other thread starts, so that every thread inherits the blocked
  /// signals.
  explicit StopSignals(std::chrono::seconds drain_timeout);
  ~StopSignals();

  /// Waits up to `timeout` for the next signal. True if one came.
  bool wait(std::chrono::milliseconds timeout);

 private:
  void watch(const std::stop_token& finished, std::chrono::seconds drain_timeout);
  void pass_on();

  std::mutex mutex_;
  std::condition_variable arrived_;
  int pending_ = 0;
  std::jthread thread_;
};

}  // namespace shm_injector
