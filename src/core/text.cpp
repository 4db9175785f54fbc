#include "shm_injector/text.h"

#include <algorithm>
#include <format>

namespace shm_injector {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const auto first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
  return result;
}

bool reads_as(std::string_view value, std::string_view word) {
  value = trimmed(value);
  return value.size() == word.size() && lowercase(value) == word;
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  const auto shown = text.substr(0, max_bytes);
  std::string result(shown.begin(), std::ranges::find_if_not(shown, is_plain));
  for (const char c : shown.substr(result.size())) {
    if (is_plain(c)) {
      result += c;
    } else if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else {
      result += std::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  if (text.size() > max_bytes) result += "...";
  return result;
}

std::string in_quotes(std::string_view text, std::size_t max_bytes) {
  return '"' + printable(text, max_bytes) + '"';
}

std::string listed_with_and(const std::vector<std::string>& words) {
  std::string text;
  for (const auto& word : words) {
    if (&word != &words.front()) text += &word == &words.back() ? " and " : ", ";
    text += word;
  }
  return text;
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Only the latest star is ever retried, which keeps the time polynomial.
  std::size_t at_pattern = 0;
  std::size_t at_text = 0;
  std::size_t star = std::string_view::npos;
  std::size_t text_at_star = 0;
  while (at_text < text.size()) {
    const bool more = at_pattern < pattern.size();
    if (more && pattern[at_pattern] == '*') {
      star = at_pattern++;
      text_at_star = at_text;
    } else if (more && (pattern[at_pattern] == '?' || pattern[at_pattern] == text[at_text])) {
      ++at_pattern;
      ++at_text;
    } else if (star != std::string_view::npos) {
      at_pattern = star + 1;
      at_text = ++text_at_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at_pattern) == std::string_view::npos;
}

bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    // Most patterns in a long list fail on their first letter, so that is tested first.
    const bool may_match =
        text.empty() || pattern[0] == text[0] || pattern[0] == '*' || pattern[0] == '?';
    return may_match && glob_matches(pattern, text);
  });
}

}  // namespace shm_injector
