#include "formats/yaml/yaml_editor.h"

#include <algorithm>
#include <format>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "formats/yaml/digest.h"
#include "formats/yaml/text_edits.h"

namespace shm_injector::yaml {
namespace {

using nlohmann::json;

std::vector<std::string> steps_of(json::json_pointer pointer) {
  std::vector<std::string> steps;
  for (; !pointer.empty(); pointer.pop_back()) steps.push_back(pointer.back());
  std::ranges::reverse(steps);
  return steps;
}

/// The deepest node on a path, and what was met on the way there.
struct PathEnd {
  const Node* node;
  const Node* parent;             ///< The root is its own parent.
  std::optional<Span> shared_by;  ///< The first alias or merge key on the path.
  Layout layout;
};

PathEnd follow(const SourceText& source, const Node& root, const std::vector<std::string>& steps) {
  PathEnd place{.node = &root, .parent = &root};
  place.layout.learn_from(source, root);
  for (const auto& step : steps) {
    const Node* parent = place.node;
    if (const Field* field = place.node->find(step)) {
      place.node = &field->value;
      if (!place.shared_by) place.shared_by = field->merge;
    } else if (const auto& items = place.node->items;
               !items.empty() && std::stoul(step) < items.size()) {
      place.node = &items[std::stoul(step)];
    } else {
      break;
    }
    place.parent = parent;
    if (!place.shared_by) place.shared_by = place.node->alias;
    place.layout.learn_from(source, *place.node);
  }
  return place;
}

/// The operations on one collection, as edits to its text.
struct Addition {
  std::size_t line = 0;
  std::optional<Span> shared_by;
  std::vector<const Field*> entries;  ///< Keys and values. Equal ones have the same address.
  std::vector<TextEdit> edits;
};

class Editor {
 public:
  explicit Editor(const File& file) : file_(file), source_(file_.text) {}

  std::expected<std::string, Error> edit(std::vector<Patch> patches) && {
    for (Patch& patch : patches) {
      for (const json& operation : json::parse(std::exchange(patch.operations, {}))) {
        if (const auto error = plan(patch.document, operation)) return std::unexpected(*error);
      }
    }
    if (additions_.empty()) return file_.text;
    if (const auto error = splice().or_else([&] { return check(); }))
      return std::unexpected(*error);
    return std::move(result_);
  }

 private:
  std::optional<Error> plan(std::size_t document, const json& operation) {
    const json::json_pointer path(operation.at("path").get<std::string>());
    const PathEnd place =
        follow(source_, file_.documents.at(document), steps_of(path.parent_pointer()));
    const Node& collection = *place.node;
    const json& value = operation.at("value");
    const auto key = collection.type == Type::kMap ? std::optional(path.back()) : std::nullopt;
    if (!key && ends_in_open_block_scalar(source_, collection)) {
      return Error{source_.line_number(file_.text.size()),
                   "a list item after this text could change its value; end the file with a line "
                   "break"};
    }
    const Field* entry = entry_for(path.back(), value);
    changes_.emplace(&collection, entry);

    Addition& addition =
        additions_.try_emplace(collection.span.begin, collection.line).first->second;
    if (!addition.shared_by) addition.shared_by = place.shared_by;
    const auto earlier = std::ranges::find(addition.entries, entry->key, &Field::key);
    if (earlier == addition.entries.end()) {
      addition.entries.push_back(entry);
      add_edits(source_, place.layout, collection, key, value, addition.edits);
    } else if (*earlier != entry) {
      // Several aliases can lead to the same text. It can be edited only if they all need the same
      // change.
      return refusal(place.shared_by ? place.shared_by : addition.shared_by, collection.line);
    }
    return std::nullopt;
  }

  const Field* entry_for(const std::string& key, const json& value) {
    const auto [entry, is_new] = entries_.try_emplace(json::object({{key, value}}).dump());
    if (is_new) entry->second = read_file(entry->first).value().documents.front().fields.front();
    return &entry->second;
  }

  std::optional<Error> splice() {
    // Where two collections end at the same place, the inner one, which starts later, must get its
    // new text first.
    std::vector<std::pair<const TextEdit*, const Addition*>> edits;
    for (const auto& [begin, addition] : std::views::reverse(additions_)) {
      for (const TextEdit& edit : addition.edits) edits.emplace_back(&edit, &addition);
    }
    std::ranges::stable_sort(edits, {},
                             [](const auto& each) { return each.first->replaced.begin; });

    std::size_t copied = 0;
    for (const auto& [edit, addition] : edits) {
      if (edit->replaced.begin < copied) return refusal(addition->shared_by, addition->line);
      result_ += source_.from(copied).substr(0, edit->replaced.begin - copied);
      written_at_.emplace_back(result_.size(), addition);
      result_ += edit->text;
      copied = edit->replaced.end;
    }
    result_ += source_.from(copied);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Error> check() const {
    const auto edited = read_file(result_, Retention::kDigests);
    if (!edited) return blame_edit_above(edited.error().line);
    if (edited->documents.size() != file_.documents.size() || edited->is_json != file_.is_json) {
      return blame_edit_above(0);
    }
    for (std::size_t i = 0; i < file_.documents.size(); ++i) {
      if (digest_of(file_.documents[i], changes_) != digest_of(edited->documents[i]))
        return blame_difference(i);
    }
    return std::nullopt;
  }

  [[nodiscard]] Error blame_edit_above(std::size_t result_line) const {
    const SourceText result(result_);
    const Addition* culprit = written_at_.front().second;
    for (const auto& [offset, addition] : written_at_) {
      if (result.line_number(offset) <= result_line) culprit = addition;
    }
    return refusal(culprit->shared_by, culprit->line);
  }

  /// Either an alias received a change meant for its anchor, or the other way round.
  [[nodiscard]] Error blame_difference(std::size_t document) const {
    const Node& before = file_.documents[document];
    const auto steps =
        steps_to_difference(before, changes_, read_file(result_).value().documents[document]);
    const PathEnd place = follow(source_, before, steps);
    auto shared_by = place.shared_by;
    // A replaced scalar counts as an addition to its parent.
    for (const Node* node : {place.node, place.parent}) {
      const auto addition = additions_.find(node->span.begin);
      if (!shared_by && addition != additions_.end()) shared_by = addition->second.shared_by;
    }
    for (const Field& field : place.node->fields) {
      if (!shared_by) shared_by = field.merge;
    }
    return refusal(shared_by, place.node->line);
  }

  [[nodiscard]] Error refusal(std::optional<Span> shared_by, std::size_t line) const {
    if (!shared_by) {
      return {line, "the YAML here cannot be edited safely; write it as plain `key: value` lines"};
    }
    const auto written =
        source_.from(shared_by->begin).substr(0, shared_by->end - shared_by->begin);
    return {source_.line_number(shared_by->begin),
            std::format("{} shares the value on line {} between places that need different "
                        "changes; write it out in full here",
                        written.starts_with('*') ? "the alias " + quote(written) : "the merge key",
                        line)};
  }

  const File& file_;
  SourceText source_;
  std::map<std::string, Field> entries_;  ///< Keyed by their JSON text.
  Changes changes_;
  std::map<std::size_t, Addition> additions_;  ///< Keyed by the offset of their collection.
  std::string result_;
  std::vector<std::pair<std::size_t, const Addition*>> written_at_;  ///< Offsets into `result_`.
};

}  // namespace

std::expected<std::string, Error> apply_patches(const File& file, std::vector<Patch> patches) {
  return Editor(file).edit(std::move(patches));
}

}  // namespace shm_injector::yaml
