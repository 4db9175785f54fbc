#pragma once

#include <cstddef>
#include <spanstream>
#include <string>

#include "formats/yaml/source_text.h"

namespace shm_injector::yaml {

/// The text as yaml-cpp is given it: the source with some comments and line breaks turned into
/// spaces, so that offsets still agree.
///
/// Brackets that start a line could turn out to be a key, so yaml-cpp holds every token in them,
/// at 88 bytes each, until they close. A whole document in braces is therefore moved up to the
/// line of its `---`, where no key can be. For other brackets, reading throws Refusal once the
/// tokens pass the file's memory allowance.
class ParserInput final : public std::spanbuf {
 public:
  /// `cursor` must follow the end of the last token that the parser has reported.
  ParserInput(const SourceText& source, const std::size_t& cursor);

  /// Where a position that yaml-cpp reports is in the source.
  [[nodiscard]] std::size_t source_offset(int position) const;

 private:
  std::streamsize xsgetn(char* block, std::streamsize size) override;
  bool blank_up_to_brace(std::size_t from);
  void check_held_tokens() const;

  const SourceText& source_;
  const std::size_t& cursor_;
  std::string text_;
  std::size_t prefix_bytes_ = 0;
  std::size_t counted_from_ = 0;
  /// Punctuation marks read since the cursor was at `counted_from_`.
  std::size_t punctuation_ = 0;
};

}  // namespace shm_injector::yaml
