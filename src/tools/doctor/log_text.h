#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/doctor/diagnosis.h"

namespace shm_injector::doctor {

/// A moving window on a log, as plain ASCII with no colour codes. Every run of white space, line
/// ends included, is one space, so that a message reads the same however a console wrapped it.
class LogText {
 public:
  struct Line {
    std::size_t offset = 0;  ///< Where it starts in `text()`.
    std::size_t number = 1;
    std::optional<Platform> platform;  ///< Whose prefix it carries.
  };

  /// Takes the next bytes, cut anywhere, of a log in UTF-8, UTF-16, UTF-32 or an 8-bit encoding.
  /// Throws std::runtime_error if the log is compressed.
  void append(std::string_view bytes);

  /// Forgets the first `count` bytes of `text()`.
  void drop(std::size_t count);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] const Line& line_at(std::size_t offset) const;
  [[nodiscard]] std::string_view rest_of_line(std::size_t offset) const;

 private:
  enum class Escape : std::uint8_t { kNone, kStarted, kInSequence };

  void take(unsigned char character);
  bool is_part_of_escape(unsigned char character);
  void put(char c);
  void start_line();
  void note_prefix();
  [[nodiscard]] std::vector<Line>::const_iterator line_after(std::size_t offset) const;

  std::string first_bytes_;
  Escape escape_ = Escape::kNone;
  char last_ = ' ';
  std::string text_;
  std::vector<Line> lines_{1};
};

}  // namespace shm_injector::doctor
