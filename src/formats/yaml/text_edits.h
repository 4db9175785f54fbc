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

/// The edits that set `key` in a map or, with no key, append to a list. They are a best effort
/// for unusual syntax, so the caller must check the result.
std::vector<TextEdit> edits_to_add(const SourceText& source, const Layout& layout,
                                   const Node& collection, const std::optional<std::string>& key,
                                   const nlohmann::json& value);

}  // namespace shm_injector::yaml
