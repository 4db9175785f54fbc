#include "shm_injector/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>
#include <span>

namespace shm_injector {
namespace {

constexpr Bytes kMaxBytes = std::numeric_limits<Bytes>::max();
constexpr std::array<std::string_view, 6> kBinarySuffixes = {"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::array<std::string_view, 6> kDecimalSuffixes = {"k", "M", "G", "T", "P", "E"};

/// A number of any length: `digits` times ten to the `exponent`.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;
};

struct Scale {
  std::int64_t powers_of_ten = 0;
  int powers_of_1024 = 0;
};

std::string_view take_digits(std::string_view& text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_sign_is_negative(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<Decimal> take_decimal(std::string_view& text) {
  Decimal number{.digits = std::string(take_digits(text))};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const auto fraction = take_digits(text);
    number.digits += fraction;
    number.exponent = -std::ssize(fraction);
  }
  if (number.digits.empty()) return std::nullopt;
  return number;
}

std::optional<Scale> parse_exponent(std::string_view text) {
  // Every value saturates or vanishes long before this exponent, which is itself far from overflow.
  constexpr std::int64_t kMaxExponent = 1'000'000'000;
  const bool negative = take_sign_is_negative(text);
  const auto digits = take_digits(text);
  if (digits.empty() || !text.empty()) return std::nullopt;
  std::int64_t exponent = 0;
  for (const char digit : digits)
    exponent = std::min((exponent * 10) + (digit - '0'), kMaxExponent);
  return Scale{.powers_of_ten = negative ? -exponent : exponent};
}

std::optional<Scale> parse_suffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  for (int power = 1; power <= std::ssize(kBinarySuffixes); ++power) {
    const auto index = static_cast<std::size_t>(power - 1);
    if (suffix == kBinarySuffixes.at(index)) return Scale{.powers_of_1024 = power};
    if (suffix == kDecimalSuffixes.at(index))
      return Scale{.powers_of_ten = std::int64_t{3} * power};
  }
  if (suffix == "m") return Scale{.powers_of_ten = -3};
  if (suffix == "u") return Scale{.powers_of_ten = -6};
  if (suffix == "n") return Scale{.powers_of_ten = -9};
  if (suffix.starts_with('e') || suffix.starts_with('E')) return parse_exponent(suffix.substr(1));
  return std::nullopt;
}

/// The carry stays under ten times `factor`, which fits even for Ei.
void multiply(std::string& digits, std::uint64_t factor) {
  std::uint64_t carry = 0;
  for (char& digit : std::views::reverse(digits)) {
    carry += static_cast<std::uint64_t>(digit - '0') * factor;
    digit = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

enum class Round : std::uint8_t { kDown, kUp };

Bytes to_integer(const Decimal& number, Round round) {
  const auto first = number.digits.find_first_not_of('0');
  if (first == std::string::npos) return 0;
  const auto digits = std::string_view(number.digits).substr(first);
  const auto whole_count =
      static_cast<std::size_t>(std::max<std::int64_t>(std::ssize(digits) + number.exponent, 0));
  Bytes value = 0;
  for (std::size_t i = 0; i < whole_count; ++i) {
    const int digit = i < digits.size() ? digits[i] - '0' : 0;
    if (value > (kMaxBytes - digit) / 10) return kMaxBytes;
    value = (value * 10) + digit;
  }
  const bool has_fraction = digits.find_first_not_of('0', whole_count) != std::string_view::npos;
  return round == Round::kUp && has_fraction && value < kMaxBytes ? value + 1 : value;
}

/// For example, gives "1.2" for 120 hundredths.
std::string format_fixed_point(std::int64_t steps, std::int64_t steps_per_unit) {
  std::string text = std::to_string(steps / steps_per_unit);
  if (steps % steps_per_unit == 0) return text;
  text += '.' + std::to_string(steps_per_unit + (steps % steps_per_unit)).substr(1);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string format_exact(Bytes size, Bytes base, std::span<const std::string_view> suffixes) {
  std::string_view suffix;
  for (const auto next : suffixes) {
    if (size == 0 || size % base != 0) break;
    size /= base;
    suffix = next;
  }
  return std::to_string(size).append(suffix);
}

}  // namespace

std::optional<Bytes> parse_quantity(std::string_view text) {
  const bool negative = take_sign_is_negative(text);
  auto number = take_decimal(text);
  const auto scale = parse_suffix(text);
  if (!number || !scale) return std::nullopt;
  multiply(number->digits, std::uint64_t{1} << (10 * scale->powers_of_1024));
  number->exponent += scale->powers_of_ten;
  const Bytes magnitude = to_integer(*number, Round::kUp);
  return negative ? -magnitude : magnitude;
}

std::string format_quantity(Bytes size) {
  return format_exact(size, kKi, std::span(kBinarySuffixes).first(3));
}

std::string describe_size(Bytes size) {
  constexpr Bytes kMega = 1'000'000;
  if (size % kGi == 0 || size < kMi) return format_quantity(size);
  if (size % kMega == 0 && size % kMi != 0) return format_exact(size, 1000, kDecimalSuffixes);
  if (size % kMi == 0) return format_quantity(size);
  const Bytes unit = size < kGi ? kMi : kGi;
  const Bytes hundredths = (size / unit * 100) + (((size % unit * 100) + (unit / 2)) / unit);
  return format_fixed_point(hundredths, 100) + (unit == kMi ? "Mi" : "Gi");
}

std::optional<Percent> Percent::parse(std::string_view number) {
  if (number.starts_with('+')) number.remove_prefix(1);
  auto decimal = take_decimal(number);
  if (!decimal || !number.empty()) return std::nullopt;
  decimal->exponent += 4;
  if (to_integer(*decimal, Round::kUp) > 100 * kStepsPerPercent) return std::nullopt;
  Percent percent{0};
  percent.steps_ = to_integer(*decimal, Round::kDown);
  return percent;
}

Bytes Percent::of(Bytes size) const {
  // The size is split so that neither product can overflow.
  constexpr std::int64_t kWhole = 100 * kStepsPerPercent;
  return (size / kWhole * steps_) + (size % kWhole * steps_ / kWhole);
}

std::string Percent::text() const { return format_fixed_point(steps_, kStepsPerPercent) + '%'; }

}  // namespace shm_injector
