#include "formats/yaml/plain_scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

namespace shm_injector::yaml {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, text);
}

template <typename Number>
std::optional<Number> read_whole(std::string_view text, auto... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> integer_text(std::string_view digits) {
  int base = digits.starts_with('0') ? 8 : 10;
  if (base == 8 && digits.size() > 2 && std::string_view("xXoObB").contains(digits[1])) {
    const char letter = digits[1];
    base = letter == 'x' || letter == 'X' ? 16 : letter == 'b' || letter == 'B' ? 2 : 8;
    digits.remove_prefix(2);
  }
  return read_whole<std::uint64_t>(digits, base).transform([](std::uint64_t number) {
    return std::to_string(number);
  });
}

/// Go writes a float in full from 1e-6 up to 1e21, so that 1e+09 arrives as an integer.
std::optional<std::string> float_text(std::string_view digits) {
  if (digits.find_first_of(".0123456789") != 0) return std::nullopt;
  const auto number = read_whole<double>(digits);
  if (!number) return std::nullopt;
  const bool in_full = *number == 0 || (*number >= 1e-6 && *number < 1e21);
  std::array<char, 64> buffer{};
  const auto written =
      std::to_chars(buffer.begin(), buffer.end(), *number,
                    in_full ? std::chars_format::fixed : std::chars_format::scientific);
  return std::string(buffer.begin(), written.ptr);
}

std::optional<std::string> number_text(std::string_view written) {
  if (!std::string_view("+-.0123456789").contains(written.front())) return std::nullopt;
  std::string digits(written);
  if (!written.starts_with('.')) std::erase(digits, '_');
  if (written.starts_with('-') || written.starts_with('+')) digits.erase(0, 1);
  auto text = integer_text(digits).or_else([&] { return float_text(digits); });
  if (text && text != "0" && written.starts_with('-')) text->insert(0, "-");
  return text;
}

}  // namespace

std::optional<Node> resolve_plain(std::string_view written) {
  if (is_one_of(written, {"", "~", "null", "Null", "NULL"})) return Node{};
  if (is_one_of(written,
                {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) {
    return Node{.type = Type::kBool, .text = "true"};
  }
  if (is_one_of(written,
                {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) {
    return Node{.type = Type::kBool, .text = "false"};
  }
  const auto magnitude =
      written.substr(written.starts_with('-') || written.starts_with('+') ? 1 : 0);
  if (is_one_of(magnitude, {".inf", ".Inf", ".INF"}) ||
      is_one_of(written, {".nan", ".NaN", ".NAN"})) {
    return std::nullopt;
  }
  if (auto number = number_text(written))
    return Node{.type = Type::kNumber, .text = *std::move(number)};
  return Node{.type = Type::kString, .text = std::string(written)};
}

}  // namespace shm_injector::yaml
