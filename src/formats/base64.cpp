#include "formats/base64.h"

#include <simdutf.h>

namespace shm_injector {

void append_base64(std::string& text, std::string_view bytes) {
  const std::size_t start = text.size();
  text.resize(start + simdutf::base64_length_from_binary(bytes.size()));
  simdutf::binary_to_base64(bytes.data(), bytes.size(), &text[start]);
}

std::string base64_encode(std::string_view bytes) {
  std::string text;
  append_base64(text, bytes);
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()), '\0');
  const auto result =
      simdutf::base64_to_binary(text.data(), text.size(), bytes.data(), simdutf::base64_default,
                                simdutf::last_chunk_handling_options::strict);
  if (result.error != simdutf::SUCCESS) return std::nullopt;
  bytes.resize(result.count);
  return bytes;
}

}  // namespace shm_injector
