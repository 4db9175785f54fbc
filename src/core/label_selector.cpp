#include "shm_injector/label_selector.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <utility>

namespace shm_injector {
namespace {

std::optional<std::int64_t> integer_in(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

bool LabelRequirement::holds_for(std::optional<std::string_view> value) const {
  switch (op) {
    case Operator::kIn: return value && std::ranges::contains(values, *value);
    case Operator::kNotIn: return !value || !std::ranges::contains(values, *value);
    case Operator::kExists: return value.has_value();
    case Operator::kDoesNotExist: return !value;
    case Operator::kGt:
    case Operator::kLt: {
      const auto number = value.and_then(integer_in);
      const auto bound = values.size() == 1 ? integer_in(values.front()) : std::nullopt;
      return number && bound && (op == Operator::kGt ? number > bound : number < bound);
    }
  }
  std::unreachable();
}

std::optional<LabelRequirement::Operator> parse_operator(std::string_view name) {
  // In the order of Operator.
  constexpr std::array<std::string_view, 6> kNames = {"In",           "NotIn", "Exists",
                                                      "DoesNotExist", "Gt",    "Lt"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<LabelRequirement::Operator>(found - kNames.begin());
}

bool LabelSelector::matches(const StringMap& labels) const {
  return std::ranges::all_of(requirements, [&](const LabelRequirement& requirement) {
    const auto label = labels.find(requirement.key);
    return label == labels.end() ? requirement.holds_for({}) : requirement.holds_for(label->second);
  });
}

LabelSelector parse_selector(std::string_view text) {
  using enum LabelRequirement::Operator;
  LabelSelector selector;
  for (const auto range : std::views::split(text, ',')) {
    std::string term(range.begin(), range.end());
    std::erase(term, ' ');
    const auto sign = term.find('=');
    if (term.starts_with('!')) {
      selector.requirements.push_back({term.substr(1), kDoesNotExist});
    } else if (sign == std::string::npos) {
      selector.requirements.push_back({term, kExists});
    } else {
      const bool negated = term.contains("!=");
      selector.requirements.push_back({term.substr(0, term.find_first_of("!=")),
                                       negated ? kNotIn : kIn,
                                       {term.substr(term.rfind('=') + 1)}});
    }
  }
  return selector;
}

}  // namespace shm_injector
