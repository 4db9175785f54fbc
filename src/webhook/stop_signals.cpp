#include "webhook/stop_signals.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

#include "support/pause.h"

namespace shm_injector {
namespace {

sigset_t term_and_int() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

/// The wait is resumed if it is interrupted, as it is when the process is stopped and continued.
bool signal_comes_by(std::chrono::steady_clock::time_point deadline) {
  const sigset_t signals = term_and_int();
  for (;;) {
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    if (left.count() <= 0) return false;
    const timespec time{.tv_sec = left.count() / std::nano::den,
                        .tv_nsec = left.count() % std::nano::den};
    if (sigtimedwait(&signals, nullptr, &time) > 0) return true;
  }
}

}  // namespace

StopSignals::StopSignals(std::chrono::seconds drain_timeout) {
  const sigset_t signals = term_and_int();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::jthread(
      [this, drain_timeout](const std::stop_token& finished) { watch(finished, drain_timeout); });
}

StopSignals::~StopSignals() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
}

bool StopSignals::wait(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  if (!arrived_.wait_for(lock, timeout, [this] { return pending_ > 0; })) return false;
  --pending_;
  return true;
}

void StopSignals::pass_on() {
  const std::scoped_lock lock(mutex_);
  ++pending_;
  arrived_.notify_one();
}

void StopSignals::watch(const std::stop_token& finished, std::chrono::seconds drain_timeout) {
  signal_comes_by(std::chrono::steady_clock::time_point::max());
  if (finished.stop_requested()) return;
  pass_on();
  if (signal_comes_by(std::chrono::steady_clock::now() + drain_timeout)) pass_on();
  constexpr std::chrono::milliseconds kTimeToTidyUp{500};
  if (pause_for(finished, kTimeToTidyUp)) std::_Exit(EXIT_SUCCESS);
}

}  // namespace shm_injector
