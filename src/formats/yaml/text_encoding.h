#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// The encodings that kubectl reads. UTF-16 always starts with a byte order mark.
enum class Encoding : std::uint8_t { kUtf8, kUtf8WithMark, kUtf16Little, kUtf16Big };

struct DecodedText {
  std::string utf8;  ///< With no byte order mark.
  Encoding encoding = Encoding::kUtf8;
};

/// Refuses what is not well-formed text, and the control characters that YAML forbids.
std::expected<DecodedText, Error> decode_text(std::string_view bytes);

/// The inverse of `decode_text`.
std::string encode_text(std::string_view utf8, Encoding encoding);

}  // namespace shm_injector::yaml
