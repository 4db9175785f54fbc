#include "support/progress.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace shm_injector {
namespace {

bool can_rewrite_lines() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Progress::Progress(std::string label)
    : label_(std::move(label)), on_terminal_(can_rewrite_lines()) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs("\x1b[K", stderr);
}

void Progress::show(std::size_t count) const {
  // The cursor returns to the start of the line, so that a message from kubectl replaces the count.
  if (on_terminal_) std::fprintf(stderr, "%s: %zu\x1b[K\r", label_.c_str(), count);
}

}  // namespace shm_injector
