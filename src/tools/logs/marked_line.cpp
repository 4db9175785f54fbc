#include "tools/logs/marked_line.h"

#include <algorithm>
#include <utility>

#include "tools/logs/known_messages.h"
#include "tools/logs/source_code.h"

namespace shm_injector::doctor {

const PhraseHit* MarkedLine::find(const Phrases& phrases) const {
  const auto found = std::ranges::find_if(
      hits, [&](const PhraseHit& hit) { return hit.phrases == &phrases && !hit.is_code; });
  return found == hits.end() ? nullptr : &*found;
}

MarkedLine LineMarker::mark(LogLine plain, std::string_view next) {
  static const PhraseIndex index(known_phrases());
  MarkedLine line{std::move(plain)};
  const std::string_view text = line.text;
  line.run_on = (line.text + ' ').append(next.substr(0, kMessageBytes));
  line.hits = index.find(line.run_on, text.size());
  const auto exception = find_exception(text);
  if (!line.hits.empty() || exception != std::string_view::npos) {
    const auto code = source_code_in(text, traceback_.is_open(), in_call_);
    const auto begin = static_cast<std::size_t>(code.begin() - text.begin());
    const auto is_code = [&](std::size_t at) { return at >= begin && at < begin + code.size(); };
    for (PhraseHit& hit : line.hits) {
      const auto from = hit.begin - std::min<std::size_t>(hit.begin, 10);  // "== errno.ENOSPC"
      hit.is_code = is_code(hit.begin) || text.substr(from, hit.end - from).contains(" == ");
    }
    line.is_exception = exception < text.size() && !is_code(exception) && !text.contains("except ");
  }
  in_call_ = leaves_call_open(text, in_call_);
  line.ends_own_traceback =
      traceback_.read(line.find(landmark::kTraceback) != nullptr,
                      line.find(landmark::kAftermath) != nullptr, line.is_exception);
  return line;
}

}  // namespace shm_injector::doctor
