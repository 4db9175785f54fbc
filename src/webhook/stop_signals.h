#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace shm_injector {

/// Receives SIGTERM and SIGINT. It also ends the process if the orderly stop is held up, as by a
/// log that nothing reads: half a second after `drain_timeout`, or after a second signal.
class StopSignals {
 public:
  /// Make it before any other thread starts, so that they all leave the signals to it.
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
