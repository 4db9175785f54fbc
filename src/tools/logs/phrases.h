#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector::doctor {

/// Ways to say one thing, with "|" between them and braces to group them: "exit {code|status} -7".
/// A phrase matches whole words, and ignores letter case, spaces and punctuation, so it also finds
/// "ExitCode=-7" and a line that was wrapped anywhere. The significant characters are letters,
/// digits, "/", "_" and a minus sign before a digit. "#" stands for digits, "?" for any text up to
/// a space, and a final "*" for the rest of a word. A phrase that starts with "_" may start inside
/// a word.
using Phrases = std::string;

/// One place where a phrase was found in a text.
struct PhraseHit {
  const Phrases* phrases = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_code = false;  ///< Whether the phrase is inside source code.
};

/// Finds any number of phrases in one pass over a text.
class PhraseIndex {
 public:
  /// The lists must outlive the index. Each phrase must start with two significant characters.
  explicit PhraseIndex(const std::vector<const Phrases*>& lists);

  /// The phrases that begin in the first `count` bytes of `text`, in order.
  [[nodiscard]] std::vector<PhraseHit> find(std::string_view text, std::size_t count) const;

 private:
  struct Entry {
    std::string pattern;
    const Phrases* phrases = nullptr;
  };

  static constexpr std::size_t kBuckets = 4096;
  static std::size_t bucket_at(std::string_view text, std::size_t at);

  std::array<std::vector<Entry>, kBuckets> entries_;
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_in_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// The character at `offset`, or a space outside the text.
constexpr char char_at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : ' ';
}

inline constexpr auto kAnywhere = [](std::size_t, std::size_t) { return true; };

/// The first offset at which one of the exact words occurs and `fits(begin, end)` holds, or npos.
std::size_t find_first(std::string_view text, std::initializer_list<std::string_view> words,
                       auto fits) {
  std::size_t first = std::string_view::npos;
  for (const auto word : words) {
    auto at = text.find(word);
    while (at < first && !fits(at, at + word.size())) at = text.find(word, at + 1);
    first = std::min(first, at);
  }
  return first;
}

}  // namespace shm_injector::doctor
