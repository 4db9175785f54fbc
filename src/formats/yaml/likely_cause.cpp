#include "formats/yaml/likely_cause.h"

#include <optional>
#include <string>

namespace shm_injector::yaml {
namespace {

/// Looks for a common mistake in the text from `offset` to the end of its line.
std::optional<std::string_view> find_mistake(const SourceText& source, std::size_t offset) {
  const bool is_whole_line = source.column(offset) == 0;
  const auto indentation = is_whole_line ? source.indentation(offset) : "";
  const auto text =
      source.text().substr(offset, source.next_line(offset) - offset).substr(indentation.size());
  if (text.find_first_of("#\r\n") == 0) return std::nullopt;
  if (text.starts_with("{{") || text.contains(": {{") || text.contains("- {{")) {
    return "this is an unrendered template; render it first, as with `helm template`";
  }
  if (text.starts_with("```")) return "this is a Markdown code fence; remove it";
  if (text.starts_with("//") || text.starts_with("/*")) {
    return "YAML comments start with #, and JSON has none";
  }
  if (text.starts_with(kNoBreakSpace) || text.contains(std::string(":").append(kNoBreakSpace))) {
    return kNoBreakSpaceCause;
  }
  // JSON may be indented with tabs.
  if (indentation.contains('\t') && source.at(source.skip_blank(0)) != '{') return kTabCause;
  return std::nullopt;
}

}  // namespace

Error with_likely_cause(const SourceText& source, std::size_t suspect, const Error& error) {
  for (std::size_t offset = suspect;
       offset < source.text().size() && source.line_number(offset) <= error.line;
       offset = source.next_line(offset)) {
    if (const auto mistake = find_mistake(source, offset)) {
      return {source.line_number(offset), std::string(*mistake)};
    }
  }
  return error;
}

}  // namespace shm_injector::yaml
