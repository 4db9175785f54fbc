#pragma once

#include <cstddef>
#include <string_view>

#include "tools/logs/phrases.h"

namespace shm_injector::doctor {

/// Where a line names the exception that ends a traceback, as in "OSError:". Otherwise npos.
inline std::size_t find_exception(std::string_view line) {
  return find_first(line, {"Error:", "Exception:", "Interrupt"},
                    [&](auto begin, auto) { return is_letter(char_at(line, begin - 1)); });
}

/// Follows Python's tracebacks from line to line.
class Traceback {
 public:
  [[nodiscard]] bool is_open() const { return lines_left_ > 0; }

  /// Reads a line. True if it ends a traceback that is not just a consequence of a worker's death.
  bool read(bool is_heading, bool is_aftermath, bool is_exception) {
    constexpr std::size_t kLongestTraceback = 400;
    is_aftermath_ = !is_heading && (is_aftermath_ || is_aftermath);
    // IPython names the exception in the heading too.
    const bool ends = is_open() && is_exception && !is_heading;
    lines_left_ = is_heading ? kLongestTraceback : (is_open() && !ends ? lines_left_ - 1 : 0);
    return ends && !is_aftermath_;
  }

 private:
  std::size_t lines_left_ = 0;
  bool is_aftermath_ = false;
};

}  // namespace shm_injector::doctor
