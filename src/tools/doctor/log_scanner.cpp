#include "tools/doctor/log_scanner.h"

#include <string.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "shm_injector/text.h"
#include "tools/doctor/known_messages.h"

namespace shm_injector::doctor {
namespace {

/// How far a message may run from its opening words. Triton's is the longest, at about 280 bytes.
constexpr std::size_t kMessageBytes = 400;
constexpr std::size_t kExcerptBytes = 160;
constexpr std::size_t kBlockBytes = 65536;

/// Several times as fast as string_view::find, which stops at each copy of the first letter.
std::size_t find_words(std::string_view text, std::string_view words, std::size_t from) {
  const auto rest = text.substr(from);
  const void* found = memmem(rest.data(), rest.size(), words.data(), words.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

const Reading* first_that_holds(const KnownMessage& message, std::string_view text) {
  const auto found = std::ranges::find_if(
      message.readings, [&](const Reading& reading) { return text.contains(reading.followed_by); });
  return found == message.readings.end() ? nullptr : &*found;
}

/// `text` starts at the message. What follows its own line counts only if that line settles
/// nothing, as when a console wrapped it or the error comes after a line of source.
const Reading* interpret(const KnownMessage& message, std::string_view text,
                         std::size_t line_bytes) {
  text = text.substr(0, std::min(kMessageBytes, text.find(message.opening, 1)));
  const Reading* reading = first_that_holds(message, text.substr(0, line_bytes));
  if (reading != nullptr && !reading->followed_by.empty()) return reading;
  return first_that_holds(message, text);
}

}  // namespace

void LogScanner::feed(std::string_view bytes) {
  log_.append(bytes);
  if (log_.text().size() < kBlockBytes) return;
  // A message that opens in the tail may not be whole yet.
  const auto settled = log_.text().size() - kMessageBytes;
  scan(settled);
  log_.drop(settled);
}

LogReading LogScanner::finish() && {
  if (log_.text().empty()) throw std::runtime_error("it is empty");
  scan(log_.text().size());
  return std::move(reading_);
}

void LogScanner::scan(std::size_t end) {
  const std::string lowered = lowercase(log_.text());
  const std::string_view text = lowered;
  std::map<std::size_t, const Finding*> by_offset;
  for (const auto& message : known_messages()) {
    for (auto at = find_words(text, message.opening, 0); at < end;
         at = find_words(text, message.opening, at + 1)) {
      const auto window = text.substr(at, kMessageBytes);
      if (const Reading* reading = interpret(message, window, log_.rest_of_line(at).size())) {
        by_offset.emplace(at, reading->finding);
      }
    }
  }
  for (const auto& [offset, finding] : by_offset) record(*finding, offset);
}

void LogScanner::record(const Finding& known, std::size_t offset) {
  const auto& line = log_.line_at(offset);
  if (!reading_.platform) reading_.platform = line.platform;
  const auto seen = std::ranges::find(reading_.findings, known.code, &Finding::code);
  if (seen != reading_.findings.end()) {
    ++seen->count;
    return;
  }
  Finding& finding = reading_.findings.emplace_back(known);
  finding.line = line.number;
  finding.excerpt = printable(log_.rest_of_line(offset), kExcerptBytes);
  finding.count = 1;
}

}  // namespace shm_injector::doctor
