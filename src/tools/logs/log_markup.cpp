#include "tools/logs/log_markup.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "tools/logs/phrases.h"

namespace shm_injector::doctor {
namespace {

using namespace std::string_view_literals;

constexpr char kEscape = '\x1b';

/// Markup at the start of a text: how long it is, and the character that it stands for, if any.
struct Markup {
  std::size_t length = 0;
  std::optional<char> meaning;
};

std::optional<Markup> numbered_character(std::string_view digits, int base, std::size_t length) {
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return Markup{length, code <= '~' ? static_cast<char>(code) : ' '};
}

/// A log that was wrapped in JSON twice doubles its backslashes, so a run of them counts as one.
std::optional<Markup> read_backslash(std::string_view text) {
  const auto run = std::min(text.find_first_not_of('\\'), text.size());
  const char letter = char_at(text, run);
  if (letter == 'u' || letter == 'x') {
    const auto digits = text.substr(run + 1, letter == 'u' ? 4 : 2);
    if (const auto found = numbered_character(digits, 16, run + 1 + digits.size())) return found;
  }
  // A line break that ends a JSON string would only cut the record in two.
  if (letter == 'n' || letter == 'r') {
    return Markup{run + 1, char_at(text, run + 1) == '"' ? ' ' : '\n'};
  }
  if (letter == 't') return Markup{run + 1, ' '};
  return "\"'/"sv.contains(letter) ? Markup{run + 1, letter} : Markup{run, '\\'};
}

std::optional<Markup> read_entity(std::string_view text) {
  constexpr std::size_t kLongestEntity = 10;
  constexpr std::array<std::pair<std::string_view, char>, 6> kNames = {
      {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}}};
  const auto end = text.substr(0, kLongestEntity).find(';');
  if (end == std::string_view::npos) return std::nullopt;
  const auto name = text.substr(1, end - 1);
  if (name.starts_with('#')) {
    const bool is_hex = name.starts_with("#x");
    auto found = numbered_character(name.substr(is_hex ? 2 : 1), is_hex ? 16 : 10, end + 1);
    if (found && found->meaning < ' ' && found->meaning != '\n') found->meaning = ' ';
    return found;
  }
  for (const auto& [known, meaning] : kNames) {
    if (name == known) return Markup{end + 1, meaning};
  }
  return std::nullopt;
}

/// Only known tag names count as HTML, since logs also have "</torch_1_2>" and "<stderr>".
std::optional<Markup> read_tag(std::string_view text) {
  constexpr std::size_t kLongestTag = 300;
  constexpr std::array kInline = {"span"sv, "font"sv, "a"sv,      "b"sv,  "i"sv,
                                  "em"sv,   "code"sv, "strong"sv, "td"sv, "pre"sv};
  constexpr std::array kBreaking = {"br"sv, "p"sv, "div"sv, "tr"sv, "li"sv};
  const auto end = text.substr(0, kLongestTag).find('>');
  if (end == std::string_view::npos) return std::nullopt;
  auto name = text.substr(0, end).substr(text.starts_with("</") ? 2 : 1);
  name = name.substr(0, name.find_first_of(" /"));
  if (std::ranges::contains(kBreaking, name)) return Markup{end + 1, '\n'};
  if (std::ranges::contains(kInline, name)) return Markup{end + 1};
  return std::nullopt;
}

/// A terminal's control sequence. Copying a log often drops the escape byte from a colour code.
std::optional<Markup> read_control(std::string_view text) {
  if (text.front() == '[') {
    const auto end = text.find_first_not_of("0123456789;", 1);
    const bool is_colour = end > 1 && char_at(text, end) == 'm' && char_at(text, end + 1) != 's';
    return is_colour ? std::optional(Markup{end + 1}) : std::nullopt;
  }
  std::size_t end = char_at(text, 1) == '[' ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] < '@') ++end;
  return Markup{char_at(text, end) >= '@' ? end + 1 : end};
}

std::optional<Markup> read_presentation(std::string_view text) {
  const char c = text.front();
  if (c == '&') return read_entity(text);
  if (c == '<') return read_tag(text);
  if (c == '[' || c == kEscape) return read_control(text);
  return Markup{1, c == '\n' || c == '\r' ? '\n' : ' '};
}

/// Calls `read` at each character that `may_start` markup.
std::string replace_markup(std::string_view text, auto may_start, auto read) {
  std::string plain;
  plain.reserve(text.size());
  while (true) {
    const std::string_view run(text.begin(), std::ranges::find_if(text, may_start));
    plain += run;
    text.remove_prefix(run.size());
    if (text.empty()) return plain;
    const auto markup = read(text).value_or(Markup{1, text.front()});
    if (markup.meaning) plain += *markup.meaning;
    text.remove_prefix(markup.length);
  }
}

}  // namespace

std::string without_markup(std::string_view line) {
  // JSON is the outer layer: a notebook's colour codes are written as "\u001b[31m".
  const auto unescaped = replace_markup(line, [](char c) { return c == '\\'; }, read_backslash);
  const auto is_special = [](char c) {
    return c < ' ' || c > '~' || c == '&' || c == '<' || c == '[';
  };
  return replace_markup(unescaped, is_special, read_presentation);
}

bool NotebookSource::includes(char byte) {
  constexpr std::string_view kKey = "\"source\":";
  switch (state_) {
    case State::kOutside:
      key_bytes_ = byte == kKey[key_bytes_] ? key_bytes_ + 1 : (byte == '"' ? 1 : 0);
      if (key_bytes_ == kKey.size()) {
        state_ = State::kBeforeString;
        key_bytes_ = 0;
        in_list_ = false;
      }
      return false;
    case State::kBeforeString:
      in_list_ |= byte == '[';
      if (byte == '"') state_ = State::kInString;
      if (!"\"[, \t\r\n"sv.contains(byte)) state_ = State::kOutside;
      return false;
    case State::kInString:
      if (byte == '\\') state_ = State::kInEscape;
      if (byte == '"') state_ = in_list_ ? State::kBeforeString : State::kOutside;
      // No JSON string holds a line feed, so this record was cut short.
      if (byte == '\n') state_ = State::kOutside;
      return state_ == State::kInString || state_ == State::kInEscape;
    case State::kInEscape: state_ = State::kInString; return true;
  }
  std::unreachable();
}

}  // namespace shm_injector::doctor
