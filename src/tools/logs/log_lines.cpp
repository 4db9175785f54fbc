#include "tools/logs/log_lines.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"
#include "tools/logs/phrases.h"

namespace shm_injector::doctor {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMagicBytes = 4;
constexpr std::size_t kLongLineBytes = 32768;

/// Matches a name such as "trainer-1", or "trainer_1" from Compose v1.
bool is_compose_container(std::string_view name) {
  const auto separator = name.find_last_not_of("0123456789");
  return separator != std::string_view::npos && separator > 0 && separator + 1 < name.size() &&
         "-_"sv.contains(name[separator]) && name.front() >= 'A';
}

/// Removes the prefixes that Compose ("name-1 | "), kubectl, the container runtime and torchrun put
/// before each line, so that a wrapped message can be joined. Some prefixes reveal the platform.
std::optional<Platform> remove_prefixes(std::string_view& line) {
  std::optional<Platform> platform;
  while (true) {
    const auto start = std::min(line.find_first_not_of(' '), line.size());
    auto end = std::min(line.find(' ', start), line.size());
    const auto word = line.substr(start, end - start);
    const bool has_bar = !platform && char_at(line, line.find_first_not_of(' ', end)) == '|';
    const bool is_sagemaker = word.starts_with("algo-") || word.contains("-algo-");
    if (word.starts_with("[pod/")) {
      platform = Platform::kKubernetes;
    } else if (has_bar && (is_sagemaker || is_compose_container(word))) {
      platform = is_sagemaker ? Platform::kSageMakerLocal : Platform::kCompose;
      end = line.find('|', end) + 1;
    } else if ((word == "stdout" || word == "stderr") && line.substr(end).starts_with(" F ")) {
      end += 2;
    } else if (!glob_matches("2*-*-*T*:*:*", word) && !glob_matches("[rank*]:", word)) {
      return platform;
    }
    line.remove_prefix(std::min(end + 1, line.size()));
  }
}

/// If the line is a table row whose first cells are empty, returns the text of its other cells.
std::optional<std::string_view> wrapped_cells(std::string_view line) {
  const auto first = line.find("|  ");
  // A progress bar also starts out empty.
  if (first == std::string_view::npos || line.substr(0, first).ends_with('%')) return std::nullopt;
  const auto border = line.rfind('|', line.find_first_not_of("| ", first));
  const auto last = line.rfind('|');
  if (border == first || border + 2 >= last) return std::nullopt;
  return line.substr(border + 2, last - border - 2);
}

void append_with_single_spaces(std::string& line, std::string_view text) {
  const auto joint = static_cast<std::ptrdiff_t>(line.empty() ? 0 : line.size() - 1);
  line += text;
  const auto are_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  line.erase(std::unique(line.begin() + joint, line.end(), are_spaces), line.end());
}

}  // namespace

void LogLines::feed(std::string_view bytes, const Reader& read) {
  first_bytes_ += bytes.substr(0, kMagicBytes - first_bytes_.size());
  for (const auto magic : {"\x1f\x8b"sv, "PK\x03\x04"sv, "\x28\xb5\x2f\xfd"sv, "\xfd\x37zX"sv}) {
    if (first_bytes_.starts_with(magic)) {
      throw std::runtime_error("it is compressed; unpack it first");
    }
  }
  for (const char byte : bytes) {
    // A log that was rotated while it was open has runs of NUL bytes.
    if (byte == '\0') continue;
    if (!notebook_source_.includes(byte)) unfinished_ += byte;
    const bool is_long = unfinished_.size() >= (byte == ' ' ? 1 : 2) * kLongLineBytes;
    if (byte == '\n' || is_long) end_line(read);
    if (byte == '\n') ++number_;
  }
}

void LogLines::finish(const Reader& read) {
  end_line(read);
  if (lines_.empty()) throw std::runtime_error("it is empty");
  if (lines_.size() > 1) read(lines_.front(), lines_.back().text);
  read(lines_.back(), "");
}

void LogLines::end_line(const Reader& read) {
  const std::string plain = without_markup(unfinished_);
  unfinished_.clear();
  std::optional<Platform> platform;
  for (const auto part : std::views::split(plain, '\n')) {
    std::string_view text(part);
    if (const auto named = remove_prefixes(text)) platform = named;
    add(text, platform);
    // The last line is held back, since the next line may continue its table row.
    for (; lines_.size() > 2; lines_.pop_front()) read(std::move(lines_[0]), lines_[1].text);
  }
}

void LogLines::add(std::string_view text, std::optional<Platform> platform) {
  if (trimmed(text).empty()) return;
  if (const auto cells = wrapped_cells(text); cells && !lines_.empty()) {
    // A table wraps its text anywhere, even within a word, and pads it with one space.
    std::string& row = lines_.back().text;
    const auto border = row.rfind(" |");
    if (border != std::string::npos && row.find('|') < border && row.size() < kLongLineBytes) {
      row.resize(border);
      append_with_single_spaces(row, cells->substr(0, cells->size() - 1));
      row += " |";
      return;
    }
  }
  append_with_single_spaces(lines_.emplace_back("", number_, platform).text, text);
}

}  // namespace shm_injector::doctor
