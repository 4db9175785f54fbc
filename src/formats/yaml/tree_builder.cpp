#include "formats/yaml/tree_builder.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "formats/yaml/digest.h"
#include "formats/yaml/yaml_reader.h"

namespace shm_injector::yaml {

std::size_t memory_allowance(const SourceText& source) {
  constexpr std::size_t kBytesAlways = std::size_t{64} << 20U;
  constexpr std::size_t kBytesPerSourceByte = 20;
  return kBytesAlways + (kBytesPerSourceByte * source.text().size());
}

TreeBuilder::TreeBuilder(const SourceText& source, Retention retention)
    : source_(source), retention_(retention) {}

void TreeBuilder::add_scalar(Node scalar, std::size_t begin, std::size_t anchor) {
  scalar.line = source_.line_number(scalar.span.begin);
  const std::size_t bytes =
      (expects_key() ? sizeof(Field) - sizeof(Node) : sizeof(Node)) + scalar.text.size();
  spend(written_bytes_, bytes, begin);
  attach({.node = std::move(scalar), .begin = begin, .bytes = bytes}, anchor);
}

void TreeBuilder::add_alias(Span written, std::size_t anchor) {
  const auto anchored = anchors_.find(anchor);
  if (anchored == anchors_.end()) {
    throw Refusal(source_.line_number(written.begin), "an alias refers to a value that holds it");
  }
  spend(copied_bytes_, anchored->second.bytes, written.begin);
  check_depth(anchored->second.height, written.begin);
  BuiltNode copy = anchored->second;
  copy.begin = written.begin;
  copy.node.alias = written;
  attach(std::move(copy), 0);
}

void TreeBuilder::open(Node collection, std::size_t begin, std::size_t anchor) {
  check_depth(1, begin);
  spend(written_bytes_, sizeof(Node), begin);
  collection.line = source_.line_number(collection.span.begin);
  open_.push_back(
      {.built = {.node = std::move(collection), .begin = begin, .bytes = sizeof(Node), .height = 1},
       .anchor = anchor});
}

void TreeBuilder::close(std::size_t end) {
  BuiltNode built = std::move(open_.back().built);
  const std::size_t anchor = open_.back().anchor;
  open_.pop_back();
  built.node.span = {built.node.span.begin, end};
  built.node.items.shrink_to_fit();
  built.node.fields.shrink_to_fit();
  built.node.index_keys();
  attach(std::move(built), anchor);
}

const Node* TreeBuilder::innermost() const {
  return open_.empty() ? nullptr : &open_.back().built.node;
}

bool TreeBuilder::expects_key() const {
  return !open_.empty() && innermost()->type == Type::kMap && !open_.back().key;
}

std::vector<Node> TreeBuilder::take_documents() && { return std::move(documents_); }

void TreeBuilder::attach(BuiltNode built, std::size_t anchor) {
  if (open_.empty()) {
    if (retention_ == Retention::kDigests) reduce_to_digest(built.node);
    documents_.push_back(std::move(built.node));
    anchors_.clear();
    return;
  }
  if (anchor != 0) {
    spend(copied_bytes_, built.bytes, built.begin);
    anchors_[anchor] = built;
  }
  if (retention_ == Retention::kDigests && !may_merge_next_value()) reduce_to_digest(built.node);
  OpenCollection& parent = open_.back();
  Node& collection = parent.built.node;
  parent.built.bytes += built.bytes;
  parent.built.height = std::max(parent.built.height, built.height + 1);
  collection.last_entry = {parent.key ? collection.last_entry.begin : built.begin,
                           built.node.alias.value_or(built.node.span).end};

  if (collection.type == Type::kList) {
    collection.items.push_back(std::move(built.node));
  } else if (!parent.key) {
    start_field(parent, built);
  } else if (Field field = *std::exchange(parent.key, std::nullopt); parent.key_is_merge) {
    merge(parent, std::move(built.node), field);
  } else {
    field.value = std::move(built.node);
    set_field(parent, std::move(field));
  }
}

/// Whether the next value may be merged into a map: it is the value of a `<<`, or an item of a list
/// that is such a value or may become one through an alias.
bool TreeBuilder::may_merge_next_value() const {
  const OpenCollection& parent = open_.back();
  if (parent.built.node.type == Type::kMap) return parent.key_is_merge;
  return parent.anchor != 0 || (open_.size() > 1 && open_[open_.size() - 2].key_is_merge);
}

void TreeBuilder::start_field(OpenCollection& map, const BuiltNode& key) const {
  const std::size_t line = source_.line_number(key.begin);
  if (key.node.is_collection()) throw Refusal(line, "a key is a list or a map, not a name");
  if (key.node.type == Type::kNull) throw Refusal(line, "a key is missing or null");
  map.key = Field{.key = key.node.text,
                  .line = line,
                  .key_span = {key.begin, key.node.alias.value_or(key.node.span).end}};
  map.key_is_merge = key.node.text == "<<" && source_.at(key.begin) == '<';
}

void TreeBuilder::set_field(OpenCollection& map, Field field) {
  auto& fields = map.built.node.fields;
  KeySlot& slot = map.slots.try_emplace(field.key, fields.size()).first->second;
  if (!field.merge) {
    // Helm's helpers often repeat a label. A repeated key is refused only if its value differs.
    if (slot.written_on_line && digest_of(field.value) != digest_of(fields[slot.index].value)) {
      throw Refusal(field.line, std::format("duplicate key {}, first given on line {}",
                                            quote(field.key), *slot.written_on_line));
    }
    slot.written_on_line = field.line;
  }
  if (slot.index == fields.size()) fields.emplace_back();
  fields[slot.index] = std::move(field);
}

/// As in Kubernetes, a merge overrides the keys above it, and the first map of a list wins.
void TreeBuilder::merge(OpenCollection& map, Node from, const Field& key) {
  std::vector<Node> maps;
  if (from.type == Type::kList) {
    maps = std::move(from.items);
  } else {
    maps.push_back(std::move(from));
  }
  for (Node& each : std::views::reverse(maps)) {
    if (each.type != Type::kMap) throw Refusal(key.line, "<< needs a map or a list of maps");
    for (Field& field : each.fields) {
      field.merge = key.key_span;
      set_field(map, std::move(field));
    }
  }
}

void TreeBuilder::spend(std::size_t& account, std::size_t bytes, std::size_t offset) {
  // Digests are made only of an edit to a file that was within the limit, and take little memory.
  if (retention_ == Retention::kDigests) return;
  account += bytes;
  const std::size_t allowance = memory_allowance(source_);
  if (written_bytes_ + copied_bytes_ <= allowance) return;
  // An anchor and one alias make two copies of a value, which is not an alias bomb.
  constexpr std::size_t kManyCopies = 10;
  const char* cause = "the file holds too many small values";
  if (copied_bytes_ > kManyCopies * written_bytes_) {
    cause = "aliases expand to far more than the size of the file, as in an alias bomb";
  } else if (copied_bytes_ > written_bytes_) {
    cause = "the file holds too many values once its aliases are expanded";
  }
  throw Refusal(
      source_.line_number(offset),
      std::format("{}; the memory limit for this file is {} MiB", cause, allowance >> 20U));
}

void TreeBuilder::check_depth(std::size_t height, std::size_t offset) const {
  if (open_.size() + height <= kMaxDepth) return;
  throw Refusal(source_.line_number(offset),
                std::format("values are nested more than {} deep", kMaxDepth));
}

}  // namespace shm_injector::yaml
