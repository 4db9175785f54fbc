#include "cli/paragraph.h"

#include <iostream>
#include <ranges>
#include <string>

namespace shm_injector::cli {

void print_paragraph(std::string_view lead, std::string_view text) {
  constexpr std::size_t kWidth = 100;
  std::string line(lead);
  for (const auto range : std::views::split(text, ' ')) {
    const std::string_view word(range);
    if (line.size() > lead.size() && line.size() + 1 + word.size() > kWidth) {
      std::cout << line << '\n';
      line.assign(lead.size(), ' ');
    }
    if (line.size() > lead.size()) line += ' ';
    line += word;
  }
  std::cout << line << '\n';
}

}  // namespace shm_injector::cli
