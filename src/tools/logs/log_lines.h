#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/doctor/symptom.h"
#include "tools/logs/log_markup.h"

namespace shm_injector::doctor {

/// A line as the program wrote it. One line of a JSON log may hold several, and a row of a table
/// may take several lines of the file.
struct LogLine {
  std::string text;                  ///< Printable ASCII, never blank, with single spaces.
  std::size_t number = 1;            ///< The line of the file that it starts in.
  std::optional<Platform> platform;  ///< The platform that the line's prefix reveals, if any.
};

/// Cuts a log into lines of plain text, in constant memory: a very long line becomes several.
class LogLines {
 public:
  /// Receives each complete line, with the text of the line after it.
  using Reader = std::function<void(LogLine, std::string_view)>;

  /// Takes the next bytes of a log in UTF-8 or an 8-bit encoding, split at any point. `feed` throws
  /// std::runtime_error if the log is compressed, and `finish` throws if it is empty.
  void feed(std::string_view bytes, const Reader& read);
  void finish(const Reader& read);

 private:
  void end_line(const Reader& read);
  void add(std::string_view text, std::optional<Platform> platform);

  std::string first_bytes_;
  NotebookSource notebook_source_;
  std::string unfinished_;
  std::size_t number_ = 1;
  std::deque<LogLine> lines_;
};

}  // namespace shm_injector::doctor
