#include "formats/yaml/parser_input.h"

#include <algorithm>
#include <string_view>

#include "formats/yaml/tree_builder.h"

namespace shm_injector::yaml {

ParserInput::ParserInput(const SourceText& source, const std::size_t& cursor)
    : source_(source), cursor_(cursor), text_(source.text()) {
  for (std::size_t line = 0; line < text_.size(); line = text_.find('\n', line) + 1) {
    if (!source.is_separator(line)) continue;
    const std::size_t rest = line + kSeparator.size();
    if (!blank_up_to_brace(rest) && text_[rest] == '#') {
      std::fill(&text_[rest], &text_[source.line_end(rest)], ' ');
    }
  }
  if (blank_up_to_brace(0)) {
    prefix_bytes_ = kSeparator.size() + 1;
    text_.insert(0, std::string(kSeparator) + ' ');
  }
  span(text_);
}

std::size_t ParserInput::source_offset(int position) const {
  return std::max(static_cast<std::size_t>(std::max(position, 0)), prefix_bytes_) - prefix_bytes_;
}

bool ParserInput::blank_up_to_brace(std::size_t from) {
  const std::size_t next = source_.skip_blank(from);
  if (source_.at(next) != '{') return false;
  std::fill(&text_[from], &text_[next], ' ');
  return true;
}

std::streamsize ParserInput::xsgetn(char* block, std::streamsize size) {
  if (counted_from_ != cursor_) punctuation_ = 0;
  counted_from_ = cursor_;
  const std::streamsize count = std::spanbuf::xsgetn(block, size);
  punctuation_ += static_cast<std::size_t>(std::count_if(
      block, block + count, [](char c) { return c == ',' || c == ':' || c == '[' || c == '{'; }));
  constexpr std::size_t kBytesOfTokensPerPunctuation = 220;
  if (punctuation_ * kBytesOfTokensPerPunctuation > memory_allowance(source_)) {
    check_held_tokens();
    punctuation_ = 0;
  }
  return count;
}

void ParserInput::check_held_tokens() const {
  const std::size_t next =
      source_.skip_blank(source_.properties_end(source_.skip_blank(cursor_, ",:-?")));
  // The punctuation may instead be within one long string, which is a single token.
  if (source_.at(next) != '[' && source_.at(next) != '{') return;
  throw Refusal(source_.line_number(next),
                "the brackets that open here hold too many values for the memory limit; split them "
                "into several documents, or write them as JSON");
}

}  // namespace shm_injector::yaml
