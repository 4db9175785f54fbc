#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "tools/logs/log_reading.h"
#include "tools/logs/mention.h"
#include "tools/logs/shown_sizes.h"

namespace shm_injector::doctor {

/// Finds the known messages in a log of any length, in constant memory and linear time.
class LogScanner {
 public:
  /// Takes the next bytes of the log, cut anywhere.
  void feed(std::string_view bytes);

  /// Throws std::runtime_error if the log held no text, as when the command before a pipe failed.
  LogReading finish() &&;

 private:
  struct Line : MarkedLine {
    Mention mention;
    bool is_taken = false;  ///< Whether it is the rest of an earlier line's message.
  };

  void look_ahead(LogLine plain, std::string_view next);
  void read_first();
  std::optional<Symptom> read_message();
  const SystemError* take_later_error(const KnownMessage& message, Bytes& size);
  [[nodiscard]] std::optional<Symptom> find_context(const Context& context) const;

  LogLines lines_;
  LineMarker marker_;
  std::deque<Line> ahead_;    ///< The line to read next, and those that may complete it.
  std::size_t position_ = 0;  ///< Counted in LogLines, so that distances are alike in every form.
  std::map<const Context*, std::pair<std::size_t, Symptom>> last_seen_;  ///< With its position.
  ShownSizes sizes_;
  LogReading reading_;
};

}  // namespace shm_injector::doctor
