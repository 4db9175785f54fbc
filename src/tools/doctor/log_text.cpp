#include "tools/doctor/log_text.h"

#include <algorithm>
#include <stdexcept>

#include "shm_injector/text.h"

namespace shm_injector::doctor {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMagicBytes = 4;
constexpr unsigned char kEscape = 0x1b;
constexpr unsigned char kNoBreakSpace = 0xa0;

/// "trainer-1", or "trainer_1" from the first Compose.
bool is_compose_container(std::string_view name) {
  const auto separator = name.find_last_not_of("0123456789");
  return separator != std::string_view::npos && separator > 0 && separator + 1 < name.size() &&
         "-_"sv.contains(name[separator]) && name.front() >= 'A';
}

}  // namespace

void LogText::append(std::string_view bytes) {
  first_bytes_ += bytes.substr(0, kMagicBytes - first_bytes_.size());
  for (const auto magic : {"\x1f\x8b"sv, "PK\x03\x04"sv, "\x28\xb5\x2f\xfd"sv, "\xfd\x37zX"sv}) {
    if (first_bytes_.starts_with(magic))
      throw std::runtime_error("it is compressed; unpack it first");
  }
  // Without its zero bytes, ASCII reads the same in UTF-8, UTF-16 and UTF-32.
  for (const char byte : bytes) {
    if (byte != '\0') take(static_cast<unsigned char>(byte));
  }
}

void LogText::take(unsigned char character) {
  if (is_part_of_escape(character)) return;
  if (character == '\n') {
    start_line();
  } else if (character == '\t' || character == '\r' || character == kNoBreakSpace) {
    put(' ');
  } else if (character >= ' ' && character <= '~') {
    // Known messages are all ASCII, so the rest is left out.
    if (character == '|' || character == ']') note_prefix();
    put(static_cast<char>(character));
  }
}

bool LogText::is_part_of_escape(unsigned char character) {
  if (character == kEscape) {
    escape_ = Escape::kStarted;
    return true;
  }
  if (escape_ == Escape::kNone) return false;
  // A sequence that was cut off must not swallow the line's end.
  const bool belongs = character >= ' ' && character <= '~';
  const bool continues = character < '@' || (escape_ == Escape::kStarted && character == '[');
  escape_ = belongs && continues ? Escape::kInSequence : Escape::kNone;
  return belongs;
}

void LogText::put(char c) {
  if (c != ' ' || last_ != ' ') text_ += c;
  last_ = c;
}

void LogText::start_line() {
  put(' ');
  const Line next{.offset = text_.size(), .number = lines_.back().number + 1};
  if (lines_.back().offset == next.offset) lines_.pop_back();
  lines_.push_back(next);
}

/// Compose writes "name-1 | " before each line, and `kubectl logs --prefix` "[pod/name/container]".
void LogText::note_prefix() {
  constexpr std::size_t kLongestPrefix = 160;
  Line& line = lines_.back();
  if (line.platform || text_.size() - line.offset > kLongestPrefix) return;
  const auto head = text().substr(line.offset);
  if (head.starts_with("[pod/")) line.platform = Platform::kKubernetes;
  const auto name = trimmed(head);
  if (!head.ends_with(' ') || name.contains(' ')) return;
  if (name.starts_with("algo-") || name.contains("-algo-")) {
    line.platform = Platform::kSageMakerLocal;
  } else if (is_compose_container(name)) {
    line.platform = Platform::kCompose;
  }
}

void LogText::drop(std::size_t count) {
  lines_.erase(lines_.begin(), line_after(count) - 1);
  for (auto& line : lines_) line.offset -= std::min(line.offset, count);
  text_.erase(0, count);
}

std::vector<LogText::Line>::const_iterator LogText::line_after(std::size_t offset) const {
  return std::ranges::upper_bound(lines_, offset, {}, &Line::offset);
}

const LogText::Line& LogText::line_at(std::size_t offset) const {
  return *(line_after(offset) - 1);
}

std::string_view LogText::rest_of_line(std::size_t offset) const {
  const auto next = line_after(offset);
  return trimmed(
      text().substr(0, next == lines_.end() ? text_.size() : next->offset).substr(offset));
}

}  // namespace shm_injector::doctor
