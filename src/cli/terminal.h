#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector::cli {

enum class Colour : std::uint8_t { kNone, kBold, kRed, kGreen, kYellow };

/// `text` in colour if standard output is a terminal and NO_COLOR is unset, and otherwise as it is.
std::string paint(std::string_view text, Colour colour);

struct Cell {
  std::string text;  ///< In UTF-8, with no control characters.
  Colour colour = Colour::kNone;
};

/// Prints aligned columns to standard output, as kubectl does.
void print_table(const std::vector<std::string>& headings,
                 const std::vector<std::vector<Cell>>& rows);

}  // namespace shm_injector::cli
