#include "shm_injector/base64.h"

#include <cstdint>

namespace shm_injector {
namespace {

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  auto out = text.begin();
  const auto encode = [&out](std::string_view group) {
    const auto byte = [&](std::size_t i) -> std::uint32_t {
      return i < group.size() ? static_cast<unsigned char>(group[i]) : 0U;
    };
    const std::uint32_t bits = (byte(0) << 16U) | (byte(1) << 8U) | byte(2);
    *out++ = kAlphabet[bits >> 18U];
    *out++ = kAlphabet[(bits >> 12U) & 63U];
    if (group.size() > 1) *out++ = kAlphabet[(bits >> 6U) & 63U];
    if (group.size() > 2) *out++ = kAlphabet[bits & 63U];
  };
  for (; bytes.size() >= 3; bytes.remove_prefix(3)) encode(bytes.substr(0, 3));
  if (!bytes.empty()) encode(bytes);
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned bit_count = 0;
  for (const char c : text) {
    const auto value = kAlphabet.find(c);
    if (value == std::string_view::npos) return std::nullopt;
    bits = (bits << 6U) | static_cast<std::uint32_t>(value);
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes += static_cast<char>((bits >> bit_count) & 255U);
    }
  }
  return bytes;
}

}  // namespace shm_injector
