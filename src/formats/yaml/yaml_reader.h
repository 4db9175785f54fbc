#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "formats/yaml/text_encoding.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// This is less than JsonParser accepts, and several times the depth of the deepest custom
/// resource.
inline constexpr std::size_t kMaxDepth = 120;

struct File {
  std::string text;  ///< In UTF-8. Every Span is an offset into this.
  Encoding encoding = Encoding::kUtf8;
  bool is_json = false;
  std::vector<Node> documents;  ///< An empty document is a null node.
};

/// Reads YAML documents, or a stream of JSON objects, as kubectl does. Duplicate keys, tabs as
/// indentation, unrendered templates and aliases that expand without bound are errors.
std::expected<File, Error> read_file(std::string_view bytes,
                                     Retention retention = Retention::kValues);

}  // namespace shm_injector::yaml
