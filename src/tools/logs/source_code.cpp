#include "tools/logs/source_code.h"

#include <algorithm>

#include "shm_injector/text.h"
#include "tools/logs/traceback.h"

namespace shm_injector::doctor {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

bool starts_with_string(std::string_view line) {
  return is_quote(char_at(line, line.find_first_not_of(" |->0123456789f")));
}

/// IPython and Rich print a line number, after a margin or an arrow, before each line of source.
bool has_line_number(std::string_view line) {
  const auto number = line.find_first_not_of(" ->|%\"");
  return number > 0 && is_digit(char_at(line, number)) &&
         char_at(line, line.find_first_not_of("0123456789", number)) == ' ';
}

std::size_t find_statement(std::string_view line) {
  // Prose says "raise your limit", and code "raise ValueError(".
  const auto has_call = [&](std::size_t, std::size_t end) {
    while (is_in_word(char_at(line, end)) || char_at(line, end) == '.') ++end;
    return char_at(line, end) == '(';
  };
  const auto has_string = [&](std::size_t begin, std::size_t end) {
    return is_quote(char_at(line, end)) && !is_in_word(char_at(line, begin - 1));
  };
  return std::min(
      find_first(line, {"raise ", "throw new ", "throw ", "printf", "_CHECK", "signal.signal"},
                 has_call),
      find_first(
          line, {"print(", "warn(", "warning(", "error(", "info(", "debug(", "if ", "assert ", "f"},
          has_string));
}

}  // namespace

bool leaves_call_open(std::string_view line, bool in_call) {
  return trimmed(line).ends_with('(') || (in_call && starts_with_string(line));
}

std::string_view source_code_in(std::string_view line, bool in_traceback, bool in_call) {
  // A comment, or a command that `set -x` shows.
  const bool is_script =
      trimmed(line).starts_with("# ") || trimmed(line).starts_with("// ") || line.starts_with("+ ");
  if (is_script || (in_traceback && has_line_number(line)) ||
      (in_call && starts_with_string(line))) {
    return line;
  }
  // The code ends with its call, or at the exception if a traceback has lost its line breaks.
  line.remove_prefix(std::min(find_statement(line), line.size()));
  return line.substr(0, std::min({line.find("\")"), line.find("')"), find_exception(line)}));
}

}  // namespace shm_injector::doctor
