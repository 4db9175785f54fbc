#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shm_injector::yaml {

inline constexpr std::string_view kSeparator = "---";

/// Finds lines and the ends of tokens in YAML text, since yaml-cpp reports only where they start.
/// Every offset is clamped to the text, which must outlive this.
class SourceText {
 public:
  explicit SourceText(std::string_view text);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view from(std::size_t offset) const;
  /// Returns a zero byte past the end of the text.
  [[nodiscard]] char at(std::size_t offset) const;

  /// Lines are counted from one.
  [[nodiscard]] std::size_t line_number(std::size_t offset) const;
  [[nodiscard]] std::size_t line_begin(std::size_t offset) const;
  /// The offset of the line's LF or CRLF.
  [[nodiscard]] std::size_t line_end(std::size_t offset) const;
  [[nodiscard]] std::size_t next_line(std::size_t offset) const;
  [[nodiscard]] std::size_t column(std::size_t offset) const { return offset - line_begin(offset); }
  /// The spaces and tabs that start the line.
  [[nodiscard]] std::string_view indentation(std::size_t offset) const;
  [[nodiscard]] bool starts_line(std::size_t offset) const;
  /// Whether a `---` here starts a document. As for kubectl, a comment may follow with no space.
  [[nodiscard]] bool is_separator(std::size_t offset) const;

  /// Skips white space, comments and any of the characters in `also`.
  [[nodiscard]] std::size_t skip_blank(std::size_t offset, std::string_view also = "") const;
  /// The end of the anchor, alias or tag at `offset`.
  [[nodiscard]] std::size_t name_end(std::size_t offset) const;
  /// The end of the anchor and the tag at `offset`, or `offset` if there is neither.
  [[nodiscard]] std::size_t properties_end(std::size_t offset) const;
  /// The end of the quoted scalar at `offset`, or nothing if it is never closed.
  [[nodiscard]] std::optional<std::size_t> quoted_end(std::size_t offset) const;
  /// The end of the plain scalar at `offset` that has this value.
  [[nodiscard]] std::size_t plain_end(std::size_t offset, std::string_view value) const;
  /// The end of a `|` or `>` scalar, including the blank lines that are part of its value.
  [[nodiscard]] std::size_t block_scalar_end(std::size_t offset, std::string_view value) const;

 private:
  std::string_view text_;
  std::vector<std::uint32_t> line_begins_;
};

}  // namespace shm_injector::yaml
