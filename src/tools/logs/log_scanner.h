#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "tools/logs/log_reading.h"
#include "tools/logs/message_match.h"
#include "tools/logs/shown_sizes.h"

namespace shm_injector::doctor {

/// Finds the known messages in a log of any length, in constant memory and linear time.
class LogScanner {
 public:
  /// Takes the next bytes of the log, which may be split at any point.
  void feed(std::string_view bytes);

  /// Throws std::runtime_error if the log held no text, as when the command before a pipe failed.
  LogReading finish() &&;

 private:
  struct Line : MarkedLine {
    MessageMatch match;
    bool is_taken = false;  ///< Whether it is the rest of an earlier line's message.
  };

  void look_ahead(LogLine plain, std::string_view next);
  void read_first();
  std::optional<Symptom> read_message();
  const SystemError* take_later_error(const KnownMessage& message, Bytes& size);
  [[nodiscard]] std::optional<Symptom> find_context(const Context& context) const;

  LogLines lines_;
  LineMarker marker_;
  std::deque<Line> ahead_;  ///< The line to read next, and those that may complete it.
  /// Counts LogLine values and not lines of the file, so that distances are the same in any log
  /// format.
  std::size_t position_ = 0;
  /// The latest line that matched each context, with that line's position.
  std::map<const Context*, std::pair<std::size_t, Symptom>> last_seen_;
  ShownSizes sizes_;
  LogReading reading_;
};

}  // namespace shm_injector::doctor
