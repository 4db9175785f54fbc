#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "formats/yaml/source_text.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// Writes new values the way that the text around them is written.
class Layout {
 public:
  /// Learns the indentation and style of a map. Call it for each map from the root down, so that
  /// the nearest map decides.
  void learn_from(const SourceText& source, const Node& map);

  [[nodiscard]] std::string new_line(std::string_view indentation) const;

  // Block style. `column` is the column of the key or dash. The caller writes the indentation up to
  // it.
  [[nodiscard]] std::string block_field(const std::string& key, const nlohmann::json& value,
                                        std::size_t column) const;
  /// What follows a key's colon.
  [[nodiscard]] std::string block_value(const nlohmann::json& value, std::size_t column) const;
  [[nodiscard]] std::string block_item(const nlohmann::json& item, std::size_t column,
                                       bool as_flow = false) const;

  // Flow style. If the line's indentation is given, JSON is spread over several lines.
  using Indentation = std::optional<std::string>;
  [[nodiscard]] std::string flow_field(const std::string& key, const nlohmann::json& value,
                                       const Indentation& indentation = {}) const;
  [[nodiscard]] std::string flow_value(const nlohmann::json& value,
                                       const Indentation& indentation = {}) const;
  [[nodiscard]] std::string_view flow_space() const { return is_compact_ ? "" : " "; }

 private:
  void learn_from_block(const SourceText& source, const Node& map);
  void learn_from_flow(const SourceText& source, const Node& map);
  [[nodiscard]] std::string string(const std::string& text) const;

  std::string line_break_ = "\n";
  std::size_t map_step_ = 2;    ///< Columns from a key to the keys under it.
  std::size_t list_step_ = 2;   ///< Columns from a key to the dashes under it.
  std::size_t dash_width_ = 2;  ///< Columns from a dash to its item.
  std::string flow_step_ = "  ";
  bool is_json_ = false;
  bool is_compact_ = false;
};

}  // namespace shm_injector::yaml
