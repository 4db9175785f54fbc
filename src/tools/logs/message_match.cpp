#include "tools/logs/message_match.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace shm_injector::doctor {
namespace {

const PhraseHit* find_near(const MarkedLine& line, const Phrases& phrases, const PhraseHit& other) {
  const auto found = std::ranges::find_if(line.hits, [&](const PhraseHit& hit) {
    return hit.phrases == &phrases && hit.is_code == other.is_code &&
           hit.begin < other.end + kMessageBytes && other.begin < hit.end + kMessageBytes;
  });
  return found == line.hits.end() ? nullptr : &*found;
}

/// A veto overlaps the phrase, or stands just before it with no punctuation between them.
bool is_vetoed(const MarkedLine& line, const Phrases& vetoes, const PhraseHit* phrase) {
  return phrase != nullptr && std::ranges::any_of(line.hits, [&](const PhraseHit& veto) {
           return veto.phrases == &vetoes && veto.begin < phrase->end &&
                  line.run_on.find_first_not_of(" -", veto.end) >= phrase->begin;
         });
}

/// Whether the text names a file in some folder other than /dev/shm.
bool names_other_file(std::string_view text) {
  return find_first(text, {" /", "'/", "\"/", "=/"}, [&](std::size_t begin, std::size_t end) {
           const auto path = text.substr(begin + 1, text.find_first_of(" '\"", end) - begin - 1);
           // A name with one slash is a shared-memory object. A path with ".py" or a line number
           // only locates source code.
           return path.find('/', 1) != std::string_view::npos && !path.contains(".py") &&
                  !is_digit(char_at(path, path.find(':') + 1)) && !path.starts_with("/dev/shm") &&
                  !path.starts_with("/run/shm");
         }) != std::string_view::npos;
}

/// The text from a phrase to its error, with any file name next to them. Python and Node put the
/// file after the error, and the destination of a copy after an arrow.
std::string_view from_phrase_to_error(std::string_view text, const PhraseHit& phrase,
                                      const PhraseHit& error) {
  constexpr std::size_t kRestOfError = 32;  // As in "] No space left on device".
  const auto begin = std::min(text.find_last_of(" '\"=", phrase.begin), phrase.begin);
  auto end = std::min(text.find(' ', std::max(phrase.end, error.end)), text.size());
  const auto file =
      find_first(text.substr(end - 1, kRestOfError), {": '/", ": /", "> '/", "n '/"}, kAnywhere);
  if (file != std::string_view::npos) end = text.find(' ', end + file + 1);
  return text.substr(begin, end - begin);
}

std::pair<const SystemError*, const PhraseHit*> error_near(const MarkedLine& line,
                                                           PhraseHit phrase) {
  phrase.is_code = false;
  for (const auto& error : system_errors()) {
    if (const PhraseHit* words = find_near(line, error.words, phrase)) return {&error, words};
  }
  return {};
}

}  // namespace

MessageMatch match_message(const MarkedLine& line) {
  constexpr int kMostTries = 8;  // This keeps the time linear in a line of nothing but phrases.
  MessageMatch incomplete;
  if (line.hits.empty()) return incomplete;
  for (const auto& message : known_messages()) {
    const auto is_of_message = [&](const PhraseHit& hit) { return hit.phrases == &message.words; };
    for (const PhraseHit& hit :
         line.hits | std::views::filter(is_of_message) | std::views::take(kMostTries)) {
      const PhraseHit* with = find_near(line, message.with, hit);
      if (with == nullptr && !message.with.empty()) continue;
      auto [error, error_words] = error_near(line, hit);
      if (message.errno_place == ErrnoPlace::kNotRead) error = nullptr;
      const bool is_complete = error != nullptr || message.alone != nullptr;
      incomplete.is_doubtful |= is_complete || with != nullptr;

      if (hit.is_code && !message.counts_in_code) continue;
      if (is_vetoed(line, message.unless, &hit) || is_vetoed(line, message.unless, with)) continue;
      if (error != nullptr && message.alone == nullptr &&
          names_other_file(from_phrase_to_error(line.run_on, hit, *error_words))) {
        continue;
      }
      if (is_complete) return {&message, hit, error};
      if (incomplete.message == nullptr && message.errno_place != ErrnoPlace::kSameLine) {
        incomplete.message = &message;
        incomplete.hit = hit;
      }
    }
  }
  return incomplete;
}

const SystemError* system_error_in(const MarkedLine& line) {
  for (const auto& error : system_errors()) {
    const PhraseHit* words = line.find(error.words);
    if (words == nullptr) continue;
    return names_other_file(from_phrase_to_error(line.text, {}, *words)) ? nullptr : &error;
  }
  return nullptr;
}

}  // namespace shm_injector::doctor
