#include "formats/yaml/source_text.h"

#include <algorithm>
#include <string>

namespace shm_injector::yaml {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n";

bool is_white(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

}  // namespace

SourceText::SourceText(std::string_view text) : text_(text), line_begins_{0} {
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
    line_begins_.push_back(static_cast<std::uint32_t>(end + 1));
  }
}

std::string_view SourceText::from(std::size_t offset) const {
  return text_.substr(std::min(offset, text_.size()));
}

char SourceText::at(std::size_t offset) const {
  return offset < text_.size() ? text_[offset] : '\0';
}

std::size_t SourceText::line_number(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(line_begins_, offset) -
                                  line_begins_.begin());
}

std::size_t SourceText::line_begin(std::size_t offset) const {
  return line_begins_[line_number(offset) - 1];
}

std::size_t SourceText::line_end(std::size_t offset) const {
  const std::size_t line = line_number(offset);
  if (line == line_begins_.size()) return text_.size();
  const std::size_t feed = line_begins_[line] - 1;
  return feed > 0 && text_[feed - 1] == '\r' ? feed - 1 : feed;
}

std::size_t SourceText::next_line(std::size_t offset) const {
  const std::size_t line = line_number(offset);
  return line == line_begins_.size() ? text_.size() : line_begins_[line];
}

std::string_view SourceText::indentation(std::size_t offset) const {
  const auto line = from(line_begin(offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool SourceText::starts_line(std::size_t offset) const {
  return column(offset) == indentation(offset).size();
}

bool SourceText::is_separator(std::size_t offset) const {
  const char next = at(offset + kSeparator.size());
  return from(offset).starts_with(kSeparator) && column(offset) == 0 &&
         (is_white(next) || next == '#');
}

std::size_t SourceText::skip_blank(std::size_t offset, std::string_view also) const {
  while (offset < text_.size()) {
    const char c = text_[offset];
    if (c != '#' && !is_white(c) && !also.contains(c)) return offset;
    offset = c == '#' ? next_line(offset) : offset + 1;
  }
  return text_.size();
}

std::size_t SourceText::name_end(std::size_t offset) const {
  const auto end = from(offset).starts_with("!<") ? text_.find_first_of(kWhiteSpace, offset)
                                                  : text_.find_first_of(" \t\r\n,[]{}", offset);
  return std::min(end, text_.size());
}

std::size_t SourceText::properties_end(std::size_t offset) const {
  for (std::string left = "&!"; !left.empty();) {
    const std::size_t next = skip_blank(offset);
    if (std::erase(left, at(next)) == 0) break;
    offset = name_end(next);
  }
  return offset;
}

std::optional<std::size_t> SourceText::quoted_end(std::size_t offset) const {
  const char quote = at(offset);
  for (++offset; offset < text_.size(); ++offset) {
    const bool is_escape = quote == '"' ? text_[offset] == '\\' : from(offset).starts_with("''");
    if (is_escape) {
      ++offset;
    } else if (text_[offset] == quote) {
      return offset + 1;
    }
  }
  return std::nullopt;
}

std::size_t SourceText::plain_end(std::size_t offset, std::string_view value) const {
  // Folding changes only white space, so the other characters are the same in text and value.
  auto left = std::ssize(value) - std::ranges::count_if(value, is_white);
  for (; left > 0 && offset < text_.size(); ++offset) {
    if (!is_white(text_[offset])) --left;
  }
  return std::min(offset, text_.size());
}

std::size_t SourceText::block_scalar_end(std::size_t offset, std::string_view value) const {
  const auto last = value.find_last_not_of(kWhiteSpace);
  const bool is_blank = last == std::string_view::npos;
  std::size_t end = is_blank ? offset : plain_end(next_line(offset), value);
  auto blank_lines =
      is_blank ? std::ranges::count(value, '\n') : std::ranges::count(value.substr(last), '\n') - 1;
  for (; blank_lines > 0; --blank_lines) end = next_line(end);
  return line_end(end);
}

}  // namespace shm_injector::yaml
