#pragma once

#include "shm_injector/quantity.h"
#include "tools/logs/log_reading.h"
#include "tools/logs/marked_line.h"

namespace shm_injector::doctor {

/// The largest size in a line that has a known message.
Bytes size_in_message(const MarkedLine& line);

/// Collects what a log shows of /dev/shm outside its errors: rows of `df`, and size settings.
class ShownSizes {
 public:
  /// Reads the next line, and returns true if it shows a nearly full /dev/shm.
  bool read(const MarkedLine& line);

  /// Adds the sizes to `reading`. If `df` showed ample room, deaths are not blamed on the size.
  void add_to(LogReading& reading) const;

 private:
  LogReading sizes_;
  std::optional<bool> df_counts_inodes_;  ///< Known from the last heading of `df`.
  bool has_room_ = false;                 ///< Whether the last `df` shows a large, empty /dev/shm.
};

}  // namespace shm_injector::doctor
