#include "cluster/stated_need.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace shm_injector::cluster {
namespace {

struct SizeOption {
  std::string_view name;    ///< Spelt as in its program's manual. "-" and "_" match each other.
  std::string_view unit;    ///< The unit of the option's value, as the suffix of a quantity.
  std::string_view unless;  ///< If the command has this word, the data does not go to /dev/shm.
};

constexpr auto kSizeOptions = std::to_array<SizeOption>({
    // vLLM's offload of its KV cache.
    {"cpu_bytes_to_use", "", "SimpleCPUOffloadConnector"},
    {"--kv-offloading-size", "Gi", "lmcache"},
    // Ray's object store.
    {"--object-store-memory", "", "plasma-directory"},
});

/// Joins the command and arguments into one string, since an option may be inside a shell script,
/// or in JSON within an argument.
std::string command_line_of(JsonView container) {
  std::string line;
  for (const char* field : {"command", "args"}) {
    if (!container[field].is_array()) continue;
    container[field].for_each_item([&](JsonView word) {
      line.append(word.is_object() || word.is_array() ? "" : word.scalar_text()).append(" ");
    });
  }
  return line;
}

std::string with_dashes(std::string text) {
  std::ranges::replace(text, '_', '-');
  return text;
}

/// `rest` is what follows the option's name.
std::optional<Bytes> read_value(std::string_view rest, std::string_view unit) {
  const auto start = rest.find_first_not_of(" \t\r\n\\\"'=:");
  if (start == 0 || start == std::string_view::npos) return std::nullopt;
  std::string number(rest.substr(start, rest.find_first_of(" \t\r\n\\\"',;&|)}", start) - start));
  std::erase(number, '-');  // Python allows "_" between digits, and `with_dashes` made it "-".
  if (number.empty() || std::isdigit(static_cast<unsigned char>(rest[start])) == 0)
    return std::nullopt;
  return parse_quantity(number.append(unit));
}

}  // namespace

std::optional<StatedNeed> read_stated_need(JsonView container) {
  const std::string line = with_dashes(command_line_of(container));
  std::optional<StatedNeed> largest;
  if (line.empty()) return largest;
  for (const auto& [option, unit, unless] : kSizeOptions) {
    const auto name = with_dashes(std::string(option));
    const auto at = line.rfind(name);
    if (at == std::string::npos || line.contains(unless)) continue;
    const auto size = read_value(std::string_view(line).substr(at + name.size()), unit);
    if (size > largest.value_or(StatedNeed{}).size) largest = {*size, option};
  }
  return largest;
}

}  // namespace shm_injector::cluster
