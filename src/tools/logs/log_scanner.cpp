#include "tools/logs/log_scanner.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "shm_injector/text.h"
#include "tools/logs/symptoms.h"

namespace shm_injector::doctor {
namespace {

Symptom found_at(Symptom symptom, const LogLine& line, std::size_t offset = 0) {
  constexpr std::size_t kExcerptBytes = 160;
  const auto text = std::string_view(line.text).substr(offset < kExcerptBytes / 2 ? 0 : offset);
  symptom.line = line.number;
  symptom.excerpt = printable(trimmed(text), kExcerptBytes);
  symptom.count = 1;
  return symptom;
}

bool starts_new_record(const MarkedLine& line) {
  return line.is_exception || find_first(line.text, {"DEBUG", "INFO", "WARN", "ERROR", "Traceback"},
                                         kAnywhere) != std::string_view::npos;
}

/// Drops the symptoms that a more serious one makes irrelevant, and adds joblib's remedy to the
/// other symptoms if joblib's folder was full.
void reconcile_symptoms(std::vector<Symptom>& symptoms) {
  using namespace found;
  Kind verdict = Kind::kNote;
  for (const auto& symptom : symptoms) verdict = std::min(verdict, symptom.kind);
  std::erase_if(symptoms, [&](const Symptom& symptom) {
    // A failure of shared memory leads to other errors, which must not be offered as its cause.
    if (symptom.code == kOtherCause.code) return verdict < Kind::kShmOrOom;
    return verdict != Kind::kNote &&
           (symptom.code == kDoubtful.code || symptom.code == kDiskFull.code);
  });
  // Once joblib's arrays have filled /dev/shm, other calls fail there too.
  if (!std::ranges::contains(symptoms, kJoblibFolderFull.code, &Symptom::code)) return;
  for (auto& symptom : symptoms) {
    if (symptom.kind == Kind::kTooSmall)
      symptom.remedies.insert(symptom.remedies.begin(), kMoveJoblibFolder);
  }
}

}  // namespace

void LogScanner::feed(std::string_view bytes) {
  lines_.feed(bytes, std::bind_front(&LogScanner::look_ahead, this));
}

LogReading LogScanner::finish() && {
  lines_.finish(std::bind_front(&LogScanner::look_ahead, this));
  while (!ahead_.empty()) read_first();
  reconcile_symptoms(reading_.symptoms);
  sizes_.add_to(reading_);
  std::ranges::stable_sort(reading_.symptoms, {}, &Symptom::line);
  return std::move(reading_);
}

void LogScanner::look_ahead(LogLine plain, std::string_view next) {
  Line line{marker_.mark(std::move(plain), next)};
  if (!ahead_.empty()) {
    // The end of a wrapped message is not a second message.
    const Line& last = ahead_.back();
    std::erase_if(line.hits, [&](const PhraseHit& hit) {
      return last.text.size() + 1 + hit.begin < last.match.hit.end;
    });
  }
  line.match = match_message(line);
  ahead_.push_back(std::move(line));
  if (std::cmp_greater(ahead_.size(), std::to_underlying(ErrnoPlace::kException))) read_first();
}

void LogScanner::read_first() {
  ++position_;
  const Line& line = ahead_.front();
  const auto record = [&](const Symptom& symptom) {
    if (!reading_.platform) reading_.platform = line.platform;
    reading_.add(symptom);
  };
  const bool raises_own_error = line.ends_own_traceback && line.match.message == nullptr;
  if (!line.hits.empty() || raises_own_error) {
    for (const auto& message : known_messages()) {
      const Context* context = message.context;
      if (context == nullptr || line.find(context->not_with) != nullptr) continue;
      if (line.find(context->words) != nullptr || (context->any_exception && raises_own_error)) {
        last_seen_[context] = {position_, found_at(*context->symptom, line)};
      }
    }
  }
  if (sizes_.read(line)) record(found_at(found::kShownFull, line));
  if (const auto symptom = line.is_taken ? std::nullopt : read_message()) record(*symptom);
  ahead_.pop_front();
}

std::optional<Symptom> LogScanner::read_message() {
  const Line& line = ahead_.front();
  auto [message, hit, error, is_doubtful] = line.match;
  const SystemError& no_space = system_errors().front();
  if (message != nullptr) {
    Bytes size = size_in_message(line);
    if (error == nullptr) error = take_later_error(*message, size);
    if (error != nullptr && error->symptom == nullptr) return std::nullopt;
    if (message->context != nullptr && error != &no_space) {
      if (auto symptom = find_context(*message->context)) return symptom;
    }
    const Symptom* meaning = message->alone;
    if (error != nullptr) meaning = error == &no_space ? message->no_space : error->symptom;
    if (meaning != nullptr) {
      if (meaning->kind == Kind::kTooSmall) reading_.add(LogReading{.largest_size = size});
      return found_at(*meaning, line, hit.begin);
    }
  }
  if (const PhraseHit* words = line.find(no_space.words))
    return found_at(found::kDiskFull, line, words->begin);
  return is_doubtful ? std::optional(found_at(found::kDoubtful, line)) : std::nullopt;
}

const SystemError* LogScanner::take_later_error(const KnownMessage& message, Bytes& size) {
  const bool in_traceback = message.errno_place == ErrnoPlace::kException;
  const auto reach = std::max<int>(std::to_underlying(message.errno_place), 0);
  for (Line& line : ahead_ | std::views::drop(1) | std::views::take(reach)) {
    const bool ends_traceback = in_traceback && line.is_exception;
    // Stop at the next known message. A mere mention of shared memory does not stop the search if
    // it may be the rest of a clear message, or the end of the traceback.
    const KnownMessage* other = line.match.message;
    if (other != nullptr &&
        (other->alone != nullptr || (message.alone == nullptr && !ends_traceback)))
      break;
    if (!in_traceback && starts_new_record(line)) break;
    const SystemError* error = system_error_in(line);
    if (in_traceback ? !ends_traceback : error == nullptr) continue;
    if (!in_traceback) size = std::max(size, size_in_message(line));
    line.is_taken = error != nullptr;
    return error;
  }
  return nullptr;
}

std::optional<Symptom> LogScanner::find_context(const Context& context) const {
  const auto seen = last_seen_.find(&context);
  if (seen != last_seen_.end() && position_ <= seen->second.first + context.lines_before) {
    return seen->second.second;
  }
  // A later exception is more likely a result than a cause, so only `context.words` count here.
  for (const Line& line : ahead_ | std::views::take(context.lines_after + 1)) {
    if (line.find(context.words) != nullptr && line.find(context.not_with) == nullptr) {
      return found_at(*context.symptom, line);
    }
  }
  return std::nullopt;
}

}  // namespace shm_injector::doctor
