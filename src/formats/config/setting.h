#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "formats/yaml/yaml_tree.h"

namespace shm_injector {

/// Thrown by Setting, and caught by `parse_config`.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value in the configuration file, which knows its path and line for the sake of errors.
class Setting {
 public:
  using Names = std::vector<std::string>;

  explicit Setting(const yaml::Node& root) : node_(&root), line_(root.line) {}

  /// Requires a map with no other keys than these.
  void allow_keys(const Names& keys) const;
  /// Returns nothing if the key is missing or null.
  [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
  [[nodiscard]] Setting require(std::string_view key) const;

  [[nodiscard]] std::vector<Setting> items() const;
  [[nodiscard]] Names keys() const;
  /// A string, or a number as JSON writes it. Empty for anything else.
  [[nodiscard]] std::string scalar() const;
  /// Accepts only a string: an unquoted `yes` or `1.10` would not be the text that its author
  /// meant.
  [[nodiscard]] std::string string() const;
  [[nodiscard]] bool boolean() const;
  /// The index of the value among `words`.
  [[nodiscard]] std::size_t one_of(const Names& words) const;

  /// Throws a ConfigError such as "line 3: size.percent PROBLEM".
  [[noreturn]] void fail(std::string_view problem) const;
  /// Throws in the same way, and says that the value must be `expected` and what it is instead.
  [[noreturn]] void fail_expecting(std::string_view expected) const;

 private:
  Setting(const yaml::Node& node, std::string path, std::size_t line);

  const yaml::Node* node_;
  std::string path_;
  std::size_t line_;
};

}  // namespace shm_injector
