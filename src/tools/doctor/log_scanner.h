#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/doctor/diagnosis.h"
#include "tools/doctor/log_text.h"

namespace shm_injector::doctor {

struct LogReading {
  std::vector<Finding> findings;     ///< One for each code, in order of first appearance.
  std::optional<Platform> platform;  ///< Known from the prefix of a line with a message.
};

/// Finds the known messages in a log of any length, in constant memory.
class LogScanner {
 public:
  /// Takes the next bytes of the log, cut anywhere.
  void feed(std::string_view bytes);

  /// Throws std::runtime_error if the log held no text, as when the command before a pipe failed.
  LogReading finish() &&;

 private:
  void scan(std::size_t end);
  void record(const Finding& known, std::size_t offset);

  LogText log_;
  LogReading reading_;
};

}  // namespace shm_injector::doctor
