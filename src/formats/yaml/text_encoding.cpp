#include "formats/yaml/text_encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <optional>
#include <utility>

namespace shm_injector::yaml {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char32_t kMark = 0xFEFF;
constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr char32_t kSurrogatesEnd = 0xE000;
constexpr char32_t kFirstPaired = 0x10000;

struct Character {
  char32_t code;
  std::size_t length;
};

std::optional<Character> first_character(std::string_view utf8) {
  const auto lead = static_cast<unsigned char>(utf8.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {{lead, 1}};
  if (length == 1 || length > 4 || length > utf8.size()) return std::nullopt;
  char32_t code = lead & (0x7FU >> length);
  for (const char c : utf8.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::countl_one(byte) != 1) return std::nullopt;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 3> kSmallest = {0x80, 0x800, kFirstPaired};
  const bool is_surrogate = code >= kHighSurrogates && code < kSurrogatesEnd;
  if (code < kSmallest.at(length - 2) || code > 0x10FFFF || is_surrogate) return std::nullopt;
  return {{code, length}};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned following = code < 0x800 ? 1 : code < kFirstPaired ? 2 : 3;
  text += static_cast<char>(0xFF80U >> following | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80U | (code >> (6 * following) & 0x3FU));
}

std::unexpected<Error> error_after(std::string_view text, std::string cause) {
  const auto line = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
  return std::unexpected(Error{line, std::move(cause)});
}

std::expected<std::string, Error> from_utf16(std::string_view bytes, Encoding encoding) {
  const auto take_unit = [&]() -> std::optional<char32_t> {
    if (bytes.size() < 2) return std::nullopt;
    const char32_t first = static_cast<unsigned char>(bytes[0]);
    const char32_t second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return encoding == Encoding::kUtf16Big ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  while (!bytes.empty()) {
    char32_t code = take_unit().value_or(kLowSurrogates);
    if (code >= kHighSurrogates && code < kSurrogatesEnd) {
      const char32_t low = take_unit().value_or(0);
      if (code >= kLowSurrogates || low < kLowSurrogates || low >= kSurrogatesEnd) {
        return error_after(text, "the UTF-16 text is damaged or cut off");
      }
      code = kFirstPaired + ((code - kHighSurrogates) << 10U) + (low - kLowSurrogates);
    }
    append_utf8(text, code);
  }
  return text;
}

std::expected<void, Error> check_characters(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto fail = [&](std::string cause) {
      return error_after(text.substr(0, at), std::move(cause));
    };
    const auto character = first_character(text.substr(at));
    if (!character) return fail("the text is not UTF-8; save the file as UTF-8");
    const char32_t code = character->code;
    if (code == 0)
      return fail("a zero byte: this is not text, or is UTF-16 with no byte order mark");
    if (code == '\r' && !text.substr(at).starts_with("\r\n")) {
      return fail("a line ends in CR alone; save the file with LF or CRLF line endings");
    }
    if (code < ' ' && code != '\t' && code != '\n' && code != '\r') {
      return fail(std::format("control character 0x{:02x} is not allowed", unsigned{code}));
    }
    if (code == kMark && (at == 0 || text[at - 1] == '\n')) {
      return fail("a byte order mark within the text, as joining two files leaves; remove it");
    }
    at += character->length;
  }
  return {};
}

}  // namespace

std::expected<DecodedText, Error> decode_text(std::string_view bytes) {
  DecodedText decoded;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    decoded.encoding = bytes.front() == '\xFF' ? Encoding::kUtf16Little : Encoding::kUtf16Big;
    auto text = from_utf16(bytes.substr(2), decoded.encoding);
    if (!text) return std::unexpected(text.error());
    decoded.utf8 = *std::move(text);
  } else if (bytes.starts_with(kUtf8Mark)) {
    decoded = {std::string(bytes.substr(kUtf8Mark.size())), Encoding::kUtf8WithMark};
  } else {
    decoded.utf8 = bytes;
  }
  return check_characters(decoded.utf8).transform([&] { return std::move(decoded); });
}

std::string encode_text(std::string_view utf8, Encoding encoding) {
  if (encoding == Encoding::kUtf8) return std::string(utf8);
  if (encoding == Encoding::kUtf8WithMark) return std::string(kUtf8Mark).append(utf8);
  std::string bytes;
  const auto put_unit = [&](char32_t unit) {
    const bool big = encoding == Encoding::kUtf16Big;
    bytes += static_cast<char>(big ? unit >> 8U : unit);
    bytes += static_cast<char>(big ? unit : unit >> 8U);
  };
  put_unit(kMark);
  while (!utf8.empty()) {
    const auto [code, length] = first_character(utf8).value();
    if (code < kFirstPaired) {
      put_unit(code);
    } else {
      put_unit(kHighSurrogates + ((code - kFirstPaired) >> 10U));
      put_unit(kLowSurrogates + (code & 0x3FFU));
    }
    utf8.remove_prefix(length);
  }
  return bytes;
}

std::string repair_utf8(std::string_view text) {
  std::string repaired;
  while (!text.empty()) {
    const Character latin1{static_cast<unsigned char>(text.front()), 1};
    const auto [code, length] = first_character(text).value_or(latin1);
    append_utf8(repaired, code);
    text.remove_prefix(length);
  }
  return repaired;
}

}  // namespace shm_injector::yaml
