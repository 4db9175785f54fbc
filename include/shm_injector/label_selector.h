#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector {

using StringMap = std::map<std::string, std::string, std::less<>>;

struct LabelRequirement {
  /// Only a node affinity can use kGt and kLt.
  enum class Operator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

  std::string key;
  Operator op = Operator::kExists;
  std::vector<std::string> values;

  /// Whether a label with this value meets the requirement. No value means that the label is
  /// absent.
  [[nodiscard]] bool holds_for(std::optional<std::string_view> value) const;
};

/// Reads an operator's name, as a selector's `matchExpressions` spell it.
std::optional<LabelRequirement::Operator> parse_operator(std::string_view name);

/// A Kubernetes label selector. An entry of matchLabels is `kIn` with one value.
struct LabelSelector {
  std::vector<LabelRequirement> requirements;

  /// Whether every requirement holds. An empty selector matches everything.
  [[nodiscard]] bool matches(const StringMap& labels) const;
};

/// Reads "a,b=c,d!=e,!f", as kubectl's --selector does. It does not know "in" and "notin".
LabelSelector parse_selector(std::string_view text);

}  // namespace shm_injector
