#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <iostream>
#include <utility>

namespace shm_injector::cli {
namespace {

bool wants_colour() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

/// In columns of a terminal, where a Chinese character takes two and an accent none. The standard
/// library knows widths, but shows them only through padding.
std::size_t width_of(std::string_view text) {
  constexpr std::size_t kWidestField = 65535;  // The most that the library allows.
  const std::size_t field = std::min(text.size(), kWidestField);
  return field - (std::formatted_size("{:{}}", text, field) - text.size());
}

void print_row(const std::vector<Cell>& row, const std::vector<std::size_t>& widths) {
  constexpr std::size_t kGap = 3;
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    line += paint(row[i].text, row[i].colour);
    line.append(widths.at(i) - width_of(row[i].text) + kGap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  std::cout << line << '\n';
}

}  // namespace

std::string paint(std::string_view text, Colour colour) {
  // In the order of Colour.
  constexpr std::array<const char*, 5> kCodes = {"", "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[33m"};
  static const bool enabled = wants_colour();
  if (!enabled || colour == Colour::kNone || text.empty()) return std::string(text);
  return std::string(kCodes.at(std::to_underlying(colour))).append(text).append("\x1b[0m");
}

void print_table(const std::vector<std::string>& headings,
                 const std::vector<std::vector<Cell>>& rows) {
  std::vector<Cell> header;
  std::vector<std::size_t> widths;
  for (const auto& heading : headings) {
    header.push_back({heading, Colour::kBold});
    widths.push_back(heading.size());
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), width_of(row[i].text));
    }
  }
  print_row(header, widths);
  for (const auto& row : rows) print_row(row, widths);
}

}  // namespace shm_injector::cli
