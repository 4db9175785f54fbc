#include "cluster/saved_listing.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "formats/yaml/yaml_reader.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

constexpr std::size_t kSniffedBytes = 256;
constexpr std::size_t kMaxHeldMebibytes = 256;
constexpr Bytes kMaxObject = 16 * kMi;  // Kubernetes stores no object larger than 3 MiB.
constexpr std::string_view kHowToSave = "save one with: kubectl get pods,namespaces -A -o json";

/// YAML's flow style opens with a bracket too, but seldom quotes its first key.
bool looks_like_json(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n{[");
  return first != std::string_view::npos && (text[first] == '"' || text[first] == ']') &&
         text.find_first_of("{[") < first;
}

}  // namespace

ListingReader::ListingReader(std::string only_namespace)
    : only_namespace_(std::move(only_namespace)),
      splitter_("items", kMaxObject, [this](const auto& piece) { take(piece.text, piece.line); }) {}

void ListingReader::feed(std::string_view bytes) {
  if (format_ == Format::kJson) {
    splitter_.feed(bytes);
    return;
  }
  if (held_.size() + bytes.size() > kMaxHeldMebibytes << 20U) {
    throw std::runtime_error(
        std::format("it is larger than {} MiB, the limit for anything but JSON; {}",
                    kMaxHeldMebibytes, kHowToSave));
  }
  held_ += bytes;
  if (format_ == Format::kOther || held_.size() < kSniffedBytes) return;
  format_ = looks_like_json(held_) ? Format::kJson : Format::kOther;
  if (format_ == Format::kJson) splitter_.feed(held_);
}

Snapshot ListingReader::finish() && {
  if (format_ != Format::kJson) read_held_text();
  splitter_.finish();
  if (!has_pod_ && !other_kind_.empty()) {
    throw std::runtime_error(
        std::format("it holds a {} but no Pod; for manifests, use explain", other_kind_));
  }
  if (!has_pod_ && !has_list_) {
    throw std::runtime_error(std::format("it holds no listing; {}", kHowToSave));
  }
  if (!snapshot_.registrations) {
    snapshot_.caveats.emplace_back("The listing has no MutatingWebhookConfigurations.");
  }
  if (bare_pods_ > 0) {
    snapshot_.unread.emplace_back(std::format("{} of the pods", bare_pods_),
                                  std::format("they have no containers; {}", kHowToSave));
  }
  if (!only_namespace_.empty()) drop_other_namespaces();
  return std::move(snapshot_);
}

void ListingReader::drop_other_namespaces() {
  const auto is_elsewhere = [&](const auto& each) {
    return each.namespace_name != only_namespace_;
  };
  std::erase_if(snapshot_.pods, is_elsewhere);
  std::erase_if(snapshot_.failed_pods, is_elsewhere);
  std::erase_if(snapshot_.stranded_keys, is_elsewhere);
  std::erase_if(snapshot_.namespaces,
                [&](const auto& each) { return each.first != only_namespace_; });
  if (snapshot_.pods.empty() && snapshot_.failed_pods.empty() && snapshot_.namespaces.empty()) {
    throw std::runtime_error(
        std::format("it has no namespace {}, and no live pod in one", in_quotes(only_namespace_)));
  }
}

void ListingReader::read_held_text() {
  if (looks_like_json(held_)) return splitter_.feed(held_);
  const auto file = yaml::read_file(std::exchange(held_, {}));
  if (!file) throw std::runtime_error(file.error().text());
  for (const auto& document : file->documents) {
    const auto& list = document.type == yaml::Type::kList ? document : document["items"];
    for (const auto& item : list.items) take(yaml::to_json(item), item.line);
    has_list_ |= list.type == yaml::Type::kList;
    if (!document["metadata"]["continue"].text.empty()) note_missing_pages();
    if (document.type == yaml::Type::kMap && list.type != yaml::Type::kList) {
      take(yaml::to_json(document), document.line);
    }
  }
}

void ListingReader::note_missing_pages() {
  snapshot_.unread.emplace_back("the rest of the listing",
                                std::format("it is one page of several; {}", kHowToSave));
}

void ListingReader::take(std::string_view json, std::size_t line) {
  try {
    const auto piece = parser_.parse(json);
    if (!piece) throw ShapeError(piece.error());
    if (const auto list = piece->is_array() ? *piece : (*piece)["items"]; list.is_array()) {
      has_list_ = true;
      if (piece->is_object() && !(*piece)["metadata"]["continue"].scalar_text().empty())
        note_missing_pages();
      list.for_each_item([](JsonView item) {
        if (!item.is_object()) throw ShapeError("an item is not an object");
      });
    } else {
      take_object(*piece);
    }
  } catch (const ShapeError& error) {
    throw std::runtime_error(std::format("line {}: {}", line, error.what()));
  }
}

void ListingReader::take_object(JsonView object) {
  std::string_view kind = object["kind"].string();
  // The items of the API server's own PodList have no kind.
  if (kind != "Pod" && object["spec"]["containers"].present()) {
    if (kind.empty()) {
      kind = "Pod";
    } else if (object["apiVersion"].string() == "v1") {
      throw ShapeError(std::format("the kind {} should be Pod", in_quotes(kind)));
    }
  }
  if (kind.empty()) throw ShapeError(std::format("an object has no kind; {}", kHowToSave));
  if (kind == "Status")
    throw ShapeError("it holds an error: " + printable(object["message"].scalar_text()));
  snapshot_.add(kind, object);
  if (kind == "Pod") {
    if (object["metadata"]["name"].scalar_text().empty()) {
      throw ShapeError("a Pod has no name; for manifests, use explain");
    }
    has_pod_ = true;
    if (object["spec"]["containers"].item_count() == 0) ++bare_pods_;
  } else if (kind.ends_with("List")) {
    // Go writes an empty list as null.
    bool is_empty = false;
    object.for_each_field(
        [&](auto key, JsonView items) { is_empty |= key == "items" && !items.present(); });
    if (!is_empty) throw ShapeError(std::format("the {} has no list of items", printable(kind)));
    has_list_ = true;
  } else if (kind != "Namespace" && kind != "MutatingWebhookConfiguration") {
    other_kind_ = printable(kind);
  }
}

}  // namespace shm_injector::cluster
