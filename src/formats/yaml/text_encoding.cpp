#include "formats/yaml/text_encoding.h"

#include <simdutf.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <utility>

namespace shm_injector::yaml {
namespace {

constexpr std::string_view kMark = "\uFEFF";

std::unexpected<Error> error_after(std::string_view text, std::string cause) {
  const auto line = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
  return std::unexpected(Error{line, std::move(cause)});
}

/// Converts the well-formed start of `bytes` into `utf8`. Returns whether all of it was well
/// formed.
bool from_utf16(std::string_view bytes, Encoding encoding, std::string& utf8) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  if (encoding == Encoding::kUtf16Big) {
    simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  }
  const std::size_t valid = simdutf::validate_utf16le_with_errors(units).count;
  utf8.resize(simdutf::utf8_length_from_utf16le(units.data(), valid));
  utf8.resize(simdutf::convert_valid_utf16le_to_utf8(units.data(), valid, utf8.data()));
  return valid * 2 == bytes.size();
}

/// Looks for characters that are well-formed text, but that YAML forbids.
std::expected<void, Error> check_characters(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto fail = [&](std::string cause) {
      return error_after(text.substr(0, at), std::move(cause));
    };
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte == 0)
      return fail("a zero byte: this is not text, or is UTF-16 with no byte order mark");
    if (byte == '\r' && !text.substr(at).starts_with("\r\n")) {
      return fail("a line ends in CR alone; save the file with LF or CRLF line endings");
    }
    if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r') {
      return fail(std::format("control character 0x{:02x} is not allowed", byte));
    }
    if ((at == 0 || text[at - 1] == '\n') && text.substr(at).starts_with(kMark)) {
      return fail("a byte order mark within the text, as joining two files leaves; remove it");
    }
  }
  return {};
}

}  // namespace

std::expected<DecodedText, Error> decode_text(std::string_view bytes) {
  const auto mark = simdutf::BOM::check_bom(bytes.data(), bytes.size());
  DecodedText decoded;
  if (mark == simdutf::UTF16_LE || mark == simdutf::UTF16_BE) {
    decoded.encoding = mark == simdutf::UTF16_LE ? Encoding::kUtf16Little : Encoding::kUtf16Big;
    if (!from_utf16(bytes.substr(2), decoded.encoding, decoded.utf8)) {
      return error_after(decoded.utf8, "the UTF-16 text is damaged or cut off");
    }
  } else if (mark == simdutf::UTF8) {
    decoded = {std::string(bytes.substr(kMark.size())), Encoding::kUtf8WithMark};
  } else {
    decoded.utf8 = bytes;
  }
  const auto valid = std::string_view(decoded.utf8)
                         .substr(0, simdutf::validate_utf8_with_errors(decoded.utf8).count);
  if (const auto checked = check_characters(valid); !checked)
    return std::unexpected(checked.error());
  if (valid.size() == decoded.utf8.size()) return decoded;
  return error_after(valid, "the text is not UTF-8; save the file as UTF-8");
}

std::string encode_text(std::string_view utf8, Encoding encoding) {
  if (encoding == Encoding::kUtf8) return std::string(utf8);
  std::string marked = std::string(kMark).append(utf8);
  if (encoding == Encoding::kUtf8WithMark) return marked;
  std::u16string units(marked.size(), u'\0');
  units.resize(encoding == Encoding::kUtf16Big ? simdutf::convert_utf8_to_utf16be(marked, units)
                                               : simdutf::convert_utf8_to_utf16le(marked, units));
  return {reinterpret_cast<const char*>(units.data()), units.size() * 2};
}

}  // namespace shm_injector::yaml
