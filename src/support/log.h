#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>

/// One line per event on standard error, as logfmt text or as JSON. Whatever a value holds, it
/// stays one value on one line.
namespace shm_injector::log {

enum class Format : std::uint8_t { kText, kJson };
enum class Level : std::uint8_t { kDebug, kInfo, kWarn, kError };

/// A field with an empty value is left out.
struct Field {
  std::string_view key;
  std::string_view value;
};
using Fields = std::initializer_list<Field>;

/// Call before any other thread logs.
void configure(Format format, Level level);

void debug(std::string_view message, Fields fields = {});
void info(std::string_view message, Fields fields = {});
void warn(std::string_view message, Fields fields = {});
void error(std::string_view message, Fields fields = {});
/// Like `info`, but for an event that every request has. The line may wait to be written in a
/// batch.
void routine(std::string_view message, Fields fields);

class BackgroundSink;

/// While this object exists, no thread waits for standard error. If the log's reader stalls, lines
/// are lost but requests are still answered. It must outlive every other thread that logs.
class InBackground {
 public:
  InBackground();
  /// Returns once every line is written.
  ~InBackground();
  InBackground(const InBackground&) = delete;
  InBackground& operator=(const InBackground&) = delete;

 private:
  std::shared_ptr<BackgroundSink> sink_;
};

/// Keeps an event that a peer can repeat at will from flooding the log.
class Throttle {
 public:
  explicit Throttle(std::chrono::seconds interval = std::chrono::seconds(10))
      : interval_(interval) {}

  /// True at most once per interval.
  bool permits();

 private:
  std::chrono::seconds interval_;
  std::atomic<std::chrono::steady_clock::time_point> next_;
};

}  // namespace shm_injector::log
