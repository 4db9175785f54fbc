#include "formats/utf8_input.h"

#include <simdutf.h>

#include <cstring>
#include <optional>

#include "support/input.h"

namespace shm_injector {

void read_as_utf8(const std::string& path, const std::function<void(std::string_view)>& take) {
  std::optional<simdutf::encoding_type> mark;
  std::u16string units;
  read_in_blocks(path, [&](std::string_view block) {
    if (!mark) {
      mark = simdutf::BOM::check_bom(block.data(), block.size());
      block.remove_prefix(simdutf::BOM::bom_byte_size(*mark));
    }
    if (mark != simdutf::UTF16_LE && mark != simdutf::UTF16_BE) return take(block);
    const std::size_t held = units.size();
    units.resize(held + (block.size() / 2));
    std::memcpy(&units[held], block.data(), (units.size() - held) * 2);
    if (mark == simdutf::UTF16_BE)
      simdutf::change_endianness_utf16(&units[held], units.size() - held, &units[held]);
    const std::size_t whole = simdutf::trim_partial_utf16le(units.data(), units.size());
    simdutf::to_well_formed_utf16le(units.data(), whole, units.data());
    std::string text(whole * 3, '\0');
    text.resize(simdutf::convert_valid_utf16le_to_utf8(units.data(), whole, text.data()));
    units.erase(0, whole);
    take(text);
  });
}

}  // namespace shm_injector
