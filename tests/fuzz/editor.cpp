#include <algorithm>

#include "fuzz/invariant.h"
#include "tools/manifests/manifests.h"

using namespace shm_injector;
using fuzz::holds;
using yaml::Node;

namespace {

/// Checks that `after` differs only in volumes, mounts and variables. False if it replaces a value.
bool only_adds(const Node& before, const Node& after) {
  holds(before.type == after.type && before.text == after.text);
  holds(before.items.size() <= after.items.size());
  bool added_only = true;
  for (std::size_t i = 0; i < before.items.size(); ++i)
    added_only &= only_adds(before.items[i], after.items[i]);
  for (const auto& field : before.fields) holds(after.find(field.key) != nullptr);
  for (const auto& field : after.fields) {
    const yaml::Field* old = before.find(field.key);
    const bool is_our_list =
        field.key == "volumes" || field.key == "volumeMounts" || field.key == "env";
    const bool may_be_set =
        field.key == "sizeLimit" || (is_our_list && before[field.key].items.empty());
    if (may_be_set) {
      added_only &= old == nullptr || to_json(old->value) == to_json(field.value);
    } else {
      holds(old != nullptr && (is_our_list || old->value.items.size() == field.value.items.size()));
      added_only &= only_adds(old->value, field.value);
    }
  }
  return added_only;
}

bool is_subsequence(std::string_view part, std::string_view whole) {
  for (const char c : whole) {
    if (part.starts_with(c)) part.remove_prefix(1);
  }
  return part.empty();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ManifestOptions options{.changed_by = ChangedBy::kAuthor, .level = Level::kAll};
  const auto bytes = fuzz::as_text(data, size);
  const auto injected = review_manifests(bytes, options);
  if (!injected) {
    holds(fuzz::is_printable(injected.error().cause));
    holds(injected.error().line >= 1 && injected.error().line <= size + 1);
    return 0;
  }
  for (const auto& workload : injected->workloads) {
    holds(fuzz::is_printable(workload.kind + workload.name + workload.pointer + workload.sentence));
    holds(std::ranges::all_of(workload.notes, fuzz::is_printable));
  }
  const std::string result = yaml::encode_text(injected->text, injected->encoding);
  holds((result != bytes) == injected->changes());
  if (result == bytes) return 0;

  const auto before = yaml::read_file(bytes).value();
  const auto after = yaml::read_file(result).value();
  holds(before.documents.size() == after.documents.size());
  bool added_only = true;
  for (std::size_t i = 0; i < before.documents.size(); ++i)
    added_only &= only_adds(before.documents[i], after.documents[i]);
  holds(!added_only || is_subsequence(before.text, after.text));
  holds(!review_manifests(result, options).value().changes());
  return 0;
}
