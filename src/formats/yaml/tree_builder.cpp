#include "formats/yaml/tree_builder.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "formats/yaml/yaml_reader.h"

namespace shm_injector::yaml {
namespace {

// A tree takes about 20 times the bytes of its text, so a file may repeat itself five times over,
// and a small one far more often.
constexpr std::size_t kAliasBytesAlways = std::size_t{32} << 20U;
constexpr std::size_t kAliasBytesPerSourceByte = 100;

}  // namespace

TreeBuilder::TreeBuilder(const SourceText& source)
    : source_(source),
      budget_(kAliasBytesAlways + (kAliasBytesPerSourceByte * source.text().size())) {}

void TreeBuilder::add_scalar(Node scalar, std::size_t begin, std::size_t anchor) {
  scalar.line = source_.line_number(scalar.span.begin);
  const std::size_t bytes = sizeof(Node) + scalar.text.size();
  attach({.node = std::move(scalar), .begin = begin, .bytes = bytes}, anchor);
}

void TreeBuilder::add_alias(Span written, std::size_t anchor) {
  const auto anchored = anchors_.find(anchor);
  if (anchored == anchors_.end()) {
    throw Refusal(source_.line_number(written.begin), "an alias refers to a value that holds it");
  }
  spend(anchored->second.bytes, written.begin);
  check_depth(anchored->second.height, written.begin);
  Built copy = anchored->second;
  copy.begin = written.begin;
  copy.node.alias = written;
  attach(std::move(copy), 0);
}

void TreeBuilder::open(Node collection, std::size_t begin, std::size_t anchor) {
  check_depth(1, begin);
  collection.line = source_.line_number(collection.span.begin);
  open_.push_back(
      {.built = {.node = std::move(collection), .begin = begin, .bytes = sizeof(Node), .height = 1},
       .anchor = anchor});
}

void TreeBuilder::close(std::size_t end) {
  Built built = std::move(open_.back().built);
  const std::size_t anchor = open_.back().anchor;
  open_.pop_back();
  built.node.span.end = end;
  attach(std::move(built), anchor);
}

const Node* TreeBuilder::innermost() const {
  return open_.empty() ? nullptr : &open_.back().built.node;
}

bool TreeBuilder::expects_key() const {
  return !open_.empty() && innermost()->type == Type::kMap && !open_.back().key;
}

std::vector<Node> TreeBuilder::take_documents() && { return std::move(documents_); }

void TreeBuilder::attach(Built built, std::size_t anchor) {
  if (open_.empty()) {
    documents_.push_back(std::move(built.node));
    anchors_.clear();
    return;
  }
  if (anchor != 0) {
    spend(built.bytes, built.begin);
    anchors_[anchor] = built;
  }
  Open& parent = open_.back();
  Node& collection = parent.built.node;
  parent.built.bytes += built.bytes;
  parent.built.height = std::max(parent.built.height, built.height + 1);
  if (!parent.key) collection.last_entry.begin = built.begin;
  collection.last_entry.end = built.node.alias.value_or(built.node.span).end;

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

void TreeBuilder::start_field(Open& map, const Built& key) const {
  const std::size_t line = source_.line_number(key.begin);
  if (key.node.is_collection()) throw Refusal(line, "a key is a list or a map, not a name");
  if (key.node.type == Type::kNull) throw Refusal(line, "a key is missing or null");
  map.key = Field{.key = key.node.text,
                  .line = line,
                  .key_span = {key.begin, key.node.alias.value_or(key.node.span).end}};
  map.key_is_merge = key.node.text == "<<" && source_.at(key.begin) == '<';
}

void TreeBuilder::set_field(Open& map, Field field) {
  auto& fields = map.built.node.fields;
  Slot& slot = map.slots.try_emplace(field.key, fields.size()).first->second;
  if (!field.merge) {
    if (slot.written_on_line) {
      throw Refusal(field.line, std::format("duplicate key {}, first given on line {}",
                                            quote(field.key), *slot.written_on_line));
    }
    slot.written_on_line = field.line;
  }
  if (slot.index == fields.size()) fields.emplace_back();
  fields[slot.index] = std::move(field);
}

/// As in Kubernetes, a merge overrides the keys above it, and the first map of a list wins.
void TreeBuilder::merge(Open& map, Node from, const Field& key) {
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

void TreeBuilder::spend(std::size_t bytes, std::size_t offset) {
  if (bytes > budget_) {
    throw Refusal(source_.line_number(offset),
                  "aliases expand to far more than the size of the file, as in an alias bomb");
  }
  budget_ -= bytes;
}

void TreeBuilder::check_depth(std::size_t height, std::size_t offset) const {
  if (open_.size() + height <= kMaxDepth) return;
  throw Refusal(source_.line_number(offset),
                std::format("values are nested more than {} deep", kMaxDepth));
}

}  // namespace shm_injector::yaml
