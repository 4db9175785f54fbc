#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector::yaml {

/// Byte offsets into the source text. They have only 32 bits because a tree holds millions of them.
struct Span {
  Span() = default;
  Span(std::size_t from, std::size_t to)
      : begin(static_cast<std::uint32_t>(from)), end(static_cast<std::uint32_t>(to)) {}

  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Error {
  std::size_t line = 1;
  std::string cause;  ///< Printable ASCII.

  /// "line 3: the cause".
  [[nodiscard]] std::string text() const;
};

enum class Type : std::uint8_t { kNull, kBool, kNumber, kString, kList, kMap };

/// What a reader keeps of each collection: all of it, or only enough for `digest_of`. kDigests puts
/// no limit on aliases, so use it only on an edit of text that was read with kValues.
enum class Retention : std::uint8_t { kValues, kDigests };

struct Field;

/// A value as Kubernetes reads it, with aliases and merge keys expanded, and where it is written.
/// The copy that an alias stands for keeps the positions of its anchor.
struct Node {
  Type type = Type::kNull;
  std::uint32_t indexed_fields = 0;  ///< How many fields there were when `index_keys` ran.
  std::string text;                  ///< A string's value, or another scalar as JSON writes it.
  std::vector<Node> items;
  std::vector<Field> fields;  ///< In source order, with no key twice.

  std::size_t line = 1;
  Span span;                  ///< Excludes the anchor and tag. Empty if nothing is written.
  Span last_entry;            ///< The last item, or key and value, that is written in a collection.
  std::optional<Span> alias;  ///< Where the alias is written, if this node comes from one.
  bool is_flow = false;       ///< A collection in brackets or braces.

  [[nodiscard]] bool is_collection() const { return type == Type::kList || type == Type::kMap; }

  /// Lets `find` search a large map in logarithmic time, for as long as its keys stay the same.
  void index_keys();

  /// Null unless this is a map with that key.
  [[nodiscard]] const Field* find(std::string_view key) const;

  /// The value of a key. A missing key, or a node that is no map, gives a null node.
  [[nodiscard]] const Node& operator[](std::string_view key) const;
};

struct Field {
  std::string key;
  std::size_t line = 1;
  Span key_span;
  std::optional<Span> merge;  ///< Where the `<<` is written, if one brought this field in.
  /// In an indexed map, field N holds here the position of the field with the Nth smallest key.
  std::uint32_t index_entry = 0;
  Node value;
};

std::string to_json(const Node& node);

/// A user's text for a message: in double quotes, in printable ASCII, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace shm_injector::yaml
