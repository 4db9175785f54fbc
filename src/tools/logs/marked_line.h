#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tools/logs/log_lines.h"
#include "tools/logs/phrases.h"
#include "tools/logs/traceback.h"

namespace shm_injector::doctor {

/// How far apart the parts of a message may be. Triton's is the longest, at about 330 bytes.
inline constexpr std::size_t kMessageBytes = 400;

/// A line of a log, with the known phrases that begin in it.
struct MarkedLine : LogLine {
  std::string run_on;  ///< The text plus the start of the next line, for phrases that wrap.
  std::vector<PhraseHit> hits;
  bool is_exception = false;
  /// Whether it ends a traceback whose error is not just a consequence of a worker's death.
  bool ends_own_traceback = false;

  /// The first hit for `phrases` outside source code, or null.
  [[nodiscard]] const PhraseHit* find(const Phrases& phrases) const;
};

/// Marks the lines of one log, in order.
class LineMarker {
 public:
  MarkedLine mark(LogLine plain, std::string_view next);

 private:
  Traceback traceback_;
  bool in_call_ = false;
};

}  // namespace shm_injector::doctor
