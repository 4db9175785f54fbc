#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/yaml/source_text.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

/// Carries an Error out through a parser. It never leaves this folder.
class Refusal : public std::runtime_error {
 public:
  Refusal(std::size_t line, const std::string& cause) : std::runtime_error(cause), line_(line) {}

  [[nodiscard]] Error error() const { return {line_, what()}; }

 private:
  std::size_t line_;
};

/// The most that the values of a file may take in memory. A tree takes 5 to 15 times the bytes of a
/// real manifest, so only aliases, or a long run of tiny values, can pass this.
std::size_t memory_allowance(const SourceText& source);

/// Builds documents from a parser's events. It expands aliases and merge keys, and throws Refusal
/// for what JSON or the memory allowance cannot hold. An `anchor` of zero means none.
class TreeBuilder {
 public:
  TreeBuilder(const SourceText& source, Retention retention);

  /// `begin` is where the value's anchor or tag starts, or else the value itself.
  void add_scalar(Node scalar, std::size_t begin, std::size_t anchor = 0);
  void add_alias(Span written, std::size_t anchor);
  void open(Node collection, std::size_t begin, std::size_t anchor = 0);
  void close(std::size_t end);

  /// The innermost collection that is still open, or null.
  [[nodiscard]] const Node* innermost() const;
  [[nodiscard]] bool expects_key() const;

  std::vector<Node> take_documents() &&;

 private:
  struct BuiltNode {
    Node node;
    std::size_t begin = 0;
    std::size_t bytes = 0;  ///< Roughly the memory that a copy takes.
    std::size_t height = 0;
  };

  struct KeySlot {
    std::size_t index;
    std::optional<std::size_t> written_on_line;  ///< Unset if only a merge gave the key.
  };

  struct OpenCollection {
    BuiltNode built;
    std::size_t anchor = 0;
    std::optional<Field> key;
    bool key_is_merge = false;
    std::unordered_map<std::string, KeySlot> slots;
  };

  void attach(BuiltNode built, std::size_t anchor);
  [[nodiscard]] bool may_merge_next_value() const;
  void start_field(OpenCollection& map, const BuiltNode& key) const;
  static void set_field(OpenCollection& map, Field field);
  static void merge(OpenCollection& map, Node from, const Field& key);
  void spend(std::size_t& account, std::size_t bytes, std::size_t offset);
  void check_depth(std::size_t height, std::size_t offset) const;

  const SourceText& source_;
  Retention retention_;
  std::size_t written_bytes_ = 0;
  std::size_t copied_bytes_ = 0;
  std::vector<OpenCollection> open_;
  std::unordered_map<std::size_t, BuiltNode> anchors_;
  std::vector<Node> documents_;
};

}  // namespace shm_injector::yaml
