#include "cli/duration_flag.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "shm_injector/text.h"

namespace shm_injector::cli {
namespace {

using std::chrono::seconds;

struct Unit {
  char letter;
  seconds length;
};

constexpr std::array<Unit, 4> kUnits = {{{'d', std::chrono::days(1)},
                                         {'h', std::chrono::hours(1)},
                                         {'m', std::chrono::minutes(1)},
                                         {'s', seconds(1)}}};

std::optional<seconds> parse_duration(std::string_view text) {
  if (text == "0") return seconds(0);
  seconds total(0);
  do {
    std::uint32_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || end == text.end()) return std::nullopt;
    const auto* unit = std::ranges::find(kUnits, *end, &Unit::letter);
    if (unit == kUnits.end()) return std::nullopt;
    total += count * unit->length;
    if (total > std::chrono::years(100)) return std::nullopt;
    text = {end + 1, text.end()};
  } while (!text.empty());
  return total;
}

std::string format_duration(seconds duration) {
  const auto* unit = std::ranges::find_if(
      kUnits, [&](const Unit& candidate) { return duration % candidate.length == seconds(0); });
  return std::to_string(duration / unit->length) + unit->letter;
}

}  // namespace

CLI::Option* add_duration_flag(CLI::App& command, const std::string& name, seconds& target,
                               const std::string& description) {
  const auto assign = [name, &target](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration) {
      throw CLI::ValidationError(
          name, in_quotes(text) + " is not a duration of up to 100 years, such as 90s, 10m or 30d");
    }
    target = *duration;
  };
  return command.add_option_function<std::string>(name, assign, description)
      ->type_name("DURATION")
      ->default_str(format_duration(target));
}

}  // namespace shm_injector::cli
