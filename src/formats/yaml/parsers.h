#pragma once

#include <optional>
#include <vector>

#include "formats/yaml/source_text.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

// Both parsers throw Refusal.

/// The text must end in a line break.
std::vector<Node> parse_yaml_stream(const SourceText& source, Retention retention);

/// Parses JSON objects that follow one another, or returns nothing if the text is anything else.
/// YAML has no such streams, and yaml-cpp refuses the surrogate pairs that JSON writes emoji with.
std::optional<std::vector<Node>> parse_json_stream(const SourceText& source, Retention retention);

}  // namespace shm_injector::yaml
