#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shm_injector::doctor {

/// One line of a log as a person would see it: without colour codes, HTML tags, and the escapes of
/// JSON, Python and HTML. The result is printable ASCII, with "\n" where the line held a line
/// break of its own. Known messages are all ASCII, so any other character becomes a space.
std::string without_markup(std::string_view line);

/// Picks out the code in a notebook's cells, which is the value of each "source" key.
class NotebookSource {
 public:
  /// Whether the next byte of the file is part of such a value.
  bool includes(char byte);

 private:
  enum class State : std::uint8_t { kOutside, kBeforeString, kInString, kInEscape };

  State state_ = State::kOutside;
  std::size_t key_bytes_ = 0;  ///< How many bytes of the key "source" have matched so far.
  bool in_list_ = false;
};

}  // namespace shm_injector::doctor
