#include "support/background_sink.h"

#include <chrono>
#include <cstdio>
#include <utility>

namespace shm_injector::log {
namespace {

constexpr std::chrono::milliseconds kLongestWait{100};
/// As many bytes as a pipe holds.
constexpr std::size_t kBatchBytes = std::size_t{64} * 1024;
/// This holds about 5,000 decisions. Only a reader that has stalled lets this many pile up.
constexpr std::size_t kMaxWaitingBytes = std::size_t{1024} * 1024;

}  // namespace

BackgroundSink::BackgroundSink(std::function<void(std::size_t)> on_dropped)
    : on_dropped_(std::move(on_dropped)),
      writer_([this](const std::stop_token& stop) { write_until(stop); }) {}

void BackgroundSink::finish() {
  writer_.request_stop();
  writer_.join();
}

void BackgroundSink::sink_it_(const spdlog::details::log_msg& message) {
  if (waiting_.size() >= kMaxWaitingBytes) {
    ++dropped_;
    return;
  }
  spdlog::memory_buf_t line;
  formatter_->format(message, line);
  waiting_.append(line.data(), line.size());
  if (waiting_.size() >= kBatchBytes) flush_();
}

void BackgroundSink::flush_() {
  if (!std::exchange(urgent_, true)) woken_.notify_one();
}

void BackgroundSink::write_until(const std::stop_token& stop) {
  std::string batch;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() || !waiting_.empty()) {
    woken_.wait_for(lock, stop, kLongestWait, [this] { return urgent_; });
    urgent_ = false;
    batch.swap(waiting_);
    const std::size_t dropped = std::exchange(dropped_, 0);
    lock.unlock();
    if (dropped > 0) on_dropped_(dropped);
    // There is nowhere to report a failure.
    std::fwrite(batch.data(), 1, batch.size(), stderr);
    batch.clear();
    lock.lock();
  }
}

}  // namespace shm_injector::log
