#include "core/notebook_afresh.h"

#include <algorithm>
#include <utility>

#include "core/annotate.h"
#include "core/notebook_keys.h"
#include "core/notebook_restore.h"
#include "core/volume_state.h"
#include "shm_injector/selection.h"

namespace shm_injector {
namespace {

/// Returns `after` with our annotations from `before` put back. An update can drop them and keep
/// our size, which must not be mistaken for the author's size.
Workload with_record_of(const Workload& before, Workload after) {
  const auto applied = Applied::of(after);
  if (!applied || applied->find_in(after) == nullptr) {
    for (const auto& [key, value] : record_of(before)) after.annotations[key] = value;
  }
  if (const auto manifest_size = before.annotation(keys::kManifestSize)) {
    after.annotations.emplace(keys::kManifestSize, *manifest_size);
  }
  return after;
}

bool backs_only_shm(const Workload& notebook, const Volume& volume) {
  return std::ranges::all_of(notebook.containers, [&](const Container& container) {
    return std::ranges::all_of(container.mounts, [&](const Mount& mount) {
      return mount.volume != volume.name || mount.path == keys::kShmPath;
    });
  });
}

/// Undoes our changes in `notebook`, and returns the name of the volume whose size it reset, if
/// any. If the notebook asks for our volume, what we added or capped stays, for `decide` to size
/// again.
std::string take_back(Workload& notebook, const Workload& before, bool asks, const Rules& rules,
                      Changes& changes) {
  const auto applied = Applied::of(notebook);
  const Volume* volume = applied ? applied->find_in(notebook) : nullptr;
  if (volume == nullptr) volume = find_managed_volume(notebook, rules);
  const SizedBy sized_by = volume != nullptr ? who_sized(*volume, applied) : SizedBy::kNobody;
  const Volume* earlier = volume != nullptr ? before.find_volume(volume->name) : nullptr;
  const std::string waiting(notebook.annotation(keys::kManifestSize).value_or(kUnknownSize));
  const bool size_is_due =
      waiting != kUnknownSize &&
      (is_our_size(sized_by) || (earlier != nullptr && earlier->size_limit == volume->size_limit));
  const bool is_added = sized_by == SizedBy::kOurAddition;
  // A change of ours that the manifest holds is kept, since the next apply would only bring it
  // back.
  if (!size_is_due && is_our_size(sized_by) &&
      (asks ? sized_by != SizedBy::kOurResize : notebook.manifest_has_applied)) {
    return {};
  }
  notebook.annotations.erase(std::string(keys::kApplied));
  notebook.annotations.erase(std::string(keys::kReason));
  if (is_added && !size_is_due) {
    if (backs_only_shm(notebook, *volume)) changes.removed_volumes.push_back(volume->name);
    return {};
  }
  if (!size_is_due && !is_our_size(sized_by)) return {};
  Volume& authors = notebook.volumes[notebook.index_of(*volume)];
  const auto size = parse_quantity(waiting);
  authors.size_limit = size > 0 ? size : std::nullopt;
  authors.verbatim_size_limit = authors.size_limit ? '"' + waiting + '"' : "";
  return authors.name;
}

/// `changes` were decided for the size in `authors`. Adjusts them to apply to the size in `after`.
void start_from_present_size(const Workload& after, const Workload& authors, const Volume& volume,
                             Changes& changes) {
  const std::size_t index = authors.index_of(volume);
  if (!changes.size) {
    changes.size = {index, volume.size_limit.value_or(0), volume.verbatim_size_limit};
  }
  const Bytes present = after.find_volume(volume.name)->size_limit.value_or(0);
  if (changes.size->volume == index && changes.size->size == present) changes.size.reset();
}

}  // namespace

Decision decide_afresh(const Workload& before, const Workload& after, std::string_view note,
                       const Rules& rules) {
  // Without room for `applied`, we could never tell our change from the author's again.
  const bool asks =
      asks_for_volume(after) && !find_exclusion(after, rules) && !lacks_room_for_annotations(after);
  Workload authors = with_record_of(before, after);
  Changes undone;
  const std::string resized = take_back(authors, before, asks, rules, undone);
  const bool took_back = !resized.empty() || !undone.removed_volumes.empty();
  if (const Volume* present = find_note(after); present != nullptr && present->name != note) {
    undone.removed_volumes.push_back(present->name);
  }
  authors.remove_volumes(undone.removed_volumes);

  Decision decision = decide(authors, rules);
  Changes& changes = decision.changes;
  if (!asks && !changes.empty()) {
    changes = {};
    decision.reason = Reason::kLeftToPod;
    decision.sentence = "its Pod gets the change: " + decision.sentence;
  }
  StringMap record = std::exchange(changes.annotations, {});
  record.merge(record_of(authors));
  const Volume* overridden = changes.size ? &authors.volumes[changes.size->volume] : nullptr;
  if (const Volume* volume = resized.empty() ? nullptr : authors.find_volume(resized)) {
    start_from_present_size(after, authors, *volume, changes);
  }
  changes.removed_volumes = std::move(undone.removed_volumes);
  if (!note.empty() && authors.find_volume(note) == nullptr) {
    changes.note = {.position = authors.volumes.size() + 1, .name = std::string(note)};
  }

  if (overridden != nullptr && who_sized(*overridden, Applied::of(authors)) == SizedBy::kAuthor) {
    record[std::string(keys::kManifestSize)] = overridden->size_text();
  } else if (authors.annotation(keys::kManifestSize) || (!resized.empty() && changes.size) ||
             lacks_room_for_annotations(before)) {
    record.emplace(keys::kManifestSize, kUnknownSize);
  }
  for (const auto key : {keys::kApplied, keys::kReason}) {
    if (after.annotation(key) && !record.contains(key)) changes.removed_annotations.push_back(key);
  }
  annotate(after, std::move(record), changes);

  if (asks && changes.empty() && overridden != nullptr) decision.reason = Reason::kUpToDate;
  if (took_back && overridden == nullptr && (changes.size || !changes.removed_volumes.empty())) {
    decision.reason = Reason::kTakenBack;
    decision.sentence = "our earlier change was taken out of the Notebook; " + decision.sentence;
  }
  return decision;
}

}  // namespace shm_injector
