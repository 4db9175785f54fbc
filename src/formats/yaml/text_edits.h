#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/yaml/layout.h"
#include "formats/yaml/source_text.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

struct TextEdit {
  Span replaced;
  std::string text;
};

/// Adds the edits that set `key` in a map or, with no key, append to a list. `edits` holds the
/// earlier edits to the same collection. Unusual syntax may be edited wrongly, so the caller must
/// check the result.
void add_edits(const SourceText& source, const Layout& layout, const Node& collection,
               const std::optional<std::string>& key, const nlohmann::json& value,
               std::vector<TextEdit>& edits);

/// Whether the node ends the file with a `|` or `>` scalar and no line break. Readers differ on
/// whether that value ends in a line feed, so adding a line after it could change the value.
bool ends_in_open_block_scalar(const SourceText& source, const Node& node);

}  // namespace shm_injector::yaml
