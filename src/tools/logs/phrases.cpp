#include "tools/logs/phrases.h"

#include <iterator>
#include <optional>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::doctor {
namespace {

bool is_significant(std::string_view text, std::size_t at) {
  const char c = text[at];
  return is_in_word(c) || c == '/' || (c == '-' && is_digit(char_at(text, at + 1)));
}

std::size_t next_significant(std::string_view text, std::size_t at) {
  while (at < text.size() && !is_significant(text, at)) ++at;
  return at;
}

/// "7.5" is one word.
bool word_ends_before(std::string_view text, std::size_t at) {
  const bool is_fraction =
      is_digit(text[at - 1]) && char_at(text, at) == '.' && is_digit(char_at(text, at + 1));
  return !is_in_word(char_at(text, at)) && !is_fraction;
}

/// Matches the pattern against the text from offset `end`, and returns where the match ends.
std::optional<std::size_t> match_from(std::string_view pattern, std::string_view text,
                                      std::size_t end) {
  for (const char wanted : pattern) {
    if (wanted == '*') return end;
    std::size_t at = next_significant(text, end);
    if (wanted == '?' && at < text.size()) {
      const auto word = text.substr(at, kMaxNameBytes);
      end = at + std::min(word.find(' '), word.size());
      continue;
    }
    if (wanted == '#' ? !is_digit(char_at(text, at)) : char_at(text, at) != wanted) {
      return std::nullopt;
    }
    do {
      end = at + 1;
      at = next_significant(text, end);
    } while (wanted == '#' && is_digit(char_at(text, at)));
  }
  return word_ends_before(text, end) ? std::optional(end) : std::nullopt;
}

/// Consumes `text` up to a closing brace, and returns every alternative that it stands for, with
/// only the significant characters and the wildcards.
std::vector<std::string> expand(std::string_view& text) {
  std::vector<std::string> all;
  std::vector<std::string> unfinished = {""};
  for (char c = ' '; c != '}' && !text.empty();) {
    c = text.front();
    const bool is_kept = is_significant(text, 0) || c == '#' || c == '?' || c == '*';
    text.remove_prefix(1);
    if (c == '|') std::ranges::move(std::exchange(unfinished, {""}), std::back_inserter(all));
    if (c != '{' && !is_kept) continue;
    const auto endings = c == '{' ? expand(text) : std::vector{lowercase({&c, 1})};
    for (const auto& start : std::exchange(unfinished, {})) {
      for (const auto& ending : endings) unfinished.push_back(start + ending);
    }
  }
  std::ranges::move(unfinished, std::back_inserter(all));
  return all;
}

}  // namespace

std::size_t PhraseIndex::bucket_at(std::string_view text, std::size_t at) {
  const char second = char_at(text, next_significant(text, at + 1));
  return static_cast<std::size_t>((text[at] * 128) + second) % kBuckets;
}

PhraseIndex::PhraseIndex(const std::vector<const Phrases*>& lists) {
  for (const Phrases* phrases : lists) {
    std::string_view text = *phrases;
    for (const auto& pattern : expand(text)) {
      if (!pattern.empty()) entries_.at(bucket_at(pattern, 0)).push_back({pattern, phrases});
    }
  }
}

std::vector<PhraseHit> PhraseIndex::find(std::string_view text, std::size_t count) const {
  const std::string lowered = lowercase(text);
  text = lowered;
  std::vector<PhraseHit> hits;
  for (std::size_t at = 0; at < count; ++at) {
    if ((is_in_word(char_at(text, at - 1)) && text[at] != '_') || !is_significant(text, at))
      continue;
    const char third = char_at(text, next_significant(text, next_significant(text, at + 1) + 1));
    for (const auto& entry : entries_[bucket_at(text, at)]) {
      // Many phrases start alike, so checking the third character avoids most full comparisons.
      if (is_letter(entry.pattern[2]) && entry.pattern[2] != third) continue;
      if (const auto end = match_from(entry.pattern, text, at)) {
        hits.push_back({entry.phrases, at, *end});
      }
    }
  }
  return hits;
}

}  // namespace shm_injector::doctor
