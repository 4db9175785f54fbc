#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "cluster/item_splitter.h"
#include "cluster/snapshot.h"
#include "formats/json/json_view.h"

namespace shm_injector::cluster {

/// Reads what `kubectl get -o json` or `-o yaml` saved: Pods, and with them any Namespaces,
/// MutatingWebhookConfigurations and Deployments, in any order. JSON is read as it
/// arrives, and anything else once it is whole. Errors are std::runtime_error, with the line.
class ListingReader {
 public:
  /// If a namespace is given, only that namespace, its pods and its misplaced keys are kept.
  explicit ListingReader(std::string only_namespace = "");
  ListingReader(const ListingReader&) = delete;
  ListingReader& operator=(const ListingReader&) = delete;

  /// Takes the next bytes. The input may be split at any point.
  void feed(std::string_view bytes);

  Snapshot finish() &&;

 private:
  enum class Format : std::uint8_t { kUndecided, kJson, kOther };

  void read_held_text();
  void note_missing_pages();
  void drop_other_namespaces();
  void take(std::string_view json, std::size_t line);
  void take_object(JsonView object);

  std::string only_namespace_;
  Format format_ = Format::kUndecided;
  std::string held_;
  ItemSplitter splitter_;
  JsonParser parser_;
  Snapshot snapshot_;
  bool has_pod_ = false;
  std::size_t bare_pods_ = 0;  ///< Pods with no containers, as when a filter removed their spec.
  bool has_list_ = false;
  std::string other_kind_;
};

}  // namespace shm_injector::cluster
