#include "core/notebook_restore.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "core/annotate.h"
#include "core/notebook_keys.h"
#include "core/volume_state.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"

namespace shm_injector {
namespace {

void restore_mounts(const Workload& before, const Workload& after, const Volume& ours,
                    Changes& changes) {
  std::map<std::string_view, const Container*> earlier;
  for (const auto& container : before.containers) earlier.emplace(container.name, &container);
  for (std::size_t i = 0; i < after.containers.size(); ++i) {
    const Container& container = after.containers[i];
    const auto found = earlier.find(container.name);
    if (found == earlier.end() || container.shm_mount() != nullptr) continue;
    const Mount* mount = found->second->shm_mount();
    if (mount == nullptr || mount->volume != ours.name) continue;
    const auto position = static_cast<std::size_t>(mount - found->second->mounts.data());
    changes.mounts.push_back({.container = i,
                              .position = std::min(position, container.mounts.size()),
                              .volume = ours.name,
                              .verbatim = mount->verbatim});
  }
}

bool brings_its_own_shm(const Workload& before, const Container& main, const Volume& managed) {
  const Mount* mount = main.shm_mount();
  if (mount == nullptr || mount->volume == managed.name) return false;
  const auto earlier = std::ranges::find(before.containers, main.name, &Container::name);
  const Mount* earlier_mount = earlier == before.containers.end() ? nullptr : earlier->shm_mount();
  return earlier_mount == nullptr || earlier_mount->volume != mount->volume;
}

/// What an update would do to the volume that we added or sized.
enum class UpdateEffect : std::uint8_t {
  kKept,           ///< The volume stays, at our size or at one that the update intends.
  kSizeDropped,    ///< The volume stays, with a sizeLimit that the manifest may always have had.
  kVolumeDropped,  ///< We added the volume, and the manifest does not have it.
  kGivenUp,        ///< The author has removed or replaced the volume on purpose.
};

/// Whether the notebook's manifest may hold a sizeLimit other than the notebook's present one. An
/// update with another size is then no sign that its author wants a change.
bool may_differ_from_manifest(const Workload& notebook) {
  const auto applied = Applied::of(notebook);
  return notebook.annotation(keys::kManifestSize) || lacks_room_for_annotations(notebook) ||
         (applied && applied->verb == Applied::Verb::kResized &&
          applied->find_in(notebook) != nullptr);
}

bool drops_our_size(const Workload& before, const Workload& after, const Volume& managed,
                    const Volume& kept) {
  if (kept.size_limit == managed.size_limit) return false;
  if (may_differ_from_manifest(before)) return true;
  // A manifest exported from the cluster holds an earlier size of ours, with its own `applied`.
  return is_our_size(who_sized(managed, Applied::of(before))) &&
         who_sized(kept, Applied::of(after)) != SizedBy::kAuthor;
}

UpdateEffect effect_of(const Volume& managed, MadeBy made_by, const Workload& before,
                       const Workload& after, const Container& main) {
  if (brings_its_own_shm(before, main, managed)) return UpdateEffect::kGivenUp;
  const Volume* kept = after.find_volume(managed.name);
  if (kept == nullptr)
    return made_by == MadeBy::kWebhook ? UpdateEffect::kVolumeDropped : UpdateEffect::kGivenUp;
  if (kept->kind != VolumeKind::kMemoryEmptyDir) return UpdateEffect::kGivenUp;
  return drops_our_size(before, after, managed, *kept) ? UpdateEffect::kSizeDropped
                                                       : UpdateEffect::kKept;
}

bool is_mounted(const Workload& workload, const std::string& volume) {
  return std::ranges::any_of(workload.containers, [&](const Container& container) {
    return std::ranges::contains(container.mounts, volume, &Mount::volume);
  });
}

VolumeAddition put_back(const Volume& volume, const Workload& before) {
  return {.position = before.index_of(volume),
          .name = volume.name,
          .size = volume.size_limit.value_or(0),
          .verbatim = volume.verbatim};
}

/// Our volume, if an earlier update dropped all its mounts but left the volume itself. Otherwise
/// null.
const Volume* find_unmounted_volume(const Workload& notebook) {
  const auto applied = Applied::of(notebook);
  const Volume* volume = applied ? applied->find_in(notebook) : nullptr;
  const bool is_ours = volume != nullptr && applied->verb == Applied::Verb::kAdded;
  return is_ours && !is_mounted(notebook, volume->name) ? volume : nullptr;
}

/// Records the size that the update wanted for `kept`, so that it is applied at the next stop.
void defer_size(const Workload& before, const Workload& after, const Volume& kept,
                bool is_asked_for, StringMap& record, Decision& decision) {
  const SizedBy sized_by = who_sized(kept, Applied::of(after));
  const auto manifest_size = before.annotation(keys::kManifestSize);
  if (is_our_size(sized_by) || (!manifest_size && sized_by == SizedBy::kNobody)) return;
  const auto waiting = kept.size_limit ? kept.size_text() : "none";
  record[std::string(keys::kManifestSize)] = waiting;
  if (!kept.size_limit || is_asked_for || manifest_size == waiting) return;
  const auto size = "sizeLimit " + describe_size(*kept.size_limit);
  decision.warnings.push_back(lacks_room_for_annotations(after)
                                  ? size +
                                        " applies only if it is set while this notebook is stopped"
                                  : waits_for_a_stop(size));
}

void restore_shm(const Workload& before, const Workload& after, const Container& main,
                 const Rules& rules, Decision& decision) {
  Changes& changes = decision.changes;
  if (const Volume* orphan = find_unmounted_volume(before);
      orphan != nullptr && after.find_volume(orphan->name) == nullptr) {
    changes.volume = put_back(*orphan, before);
  }
  const Volume* managed = find_managed_volume(before, rules);
  if (managed == nullptr) return;
  const MadeBy made_by = managed == before.our_volume() ? MadeBy::kWebhook : MadeBy::kAuthor;
  const UpdateEffect effect = effect_of(*managed, made_by, before, after, main);
  if (effect == UpdateEffect::kGivenUp) return;

  if (made_by == MadeBy::kWebhook) restore_mounts(before, after, *managed, changes);
  if (changes.mounts.empty() && !is_mounted(after, managed->name)) return;

  StringMap record = record_of(before);
  // Keep the manifest-size annotation. If there was no room for it before, the first update that
  // makes room must add it.
  if (!after.annotation(keys::kManifestSize) &&
      (before.annotation(keys::kManifestSize) || lacks_room_for_annotations(before))) {
    record.emplace(keys::kManifestSize,
                   before.annotation(keys::kManifestSize).value_or(kUnknownSize));
  }
  const Volume* kept = after.find_volume(managed->name);
  if (effect == UpdateEffect::kVolumeDropped) {
    changes.volume = put_back(*managed, before);
  } else if (effect == UpdateEffect::kSizeDropped) {
    changes.size = {.volume = after.index_of(*kept),
                    .size = managed->size_limit.value_or(0),
                    .verbatim = managed->verbatim_size_limit};
    defer_size(before, after, *kept, work_out_size(after, main, rules).from_annotation, record,
               decision);
  }
  decision.size = effect == UpdateEffect::kKept ? kept->size_limit : managed->size_limit;
  if (decision.size == managed->size_limit) annotate(after, std::move(record), changes);
}

}  // namespace

std::string waits_for_a_stop(std::string_view what) {
  return std::format("{} applies at the next stop and start of this notebook", what);
}

const Volume* find_managed_volume(const Workload& notebook, const Rules& rules) {
  if (const Volume* ours = notebook.our_volume()) return ours;
  const auto applied = Applied::of(notebook);
  const Volume* volume = applied ? applied->find_in(notebook) : nullptr;
  if (volume == nullptr) {
    const Container* main = find_main_container(notebook, rules);
    const Mount* mount =
        main != nullptr && may_differ_from_manifest(notebook) ? main->shm_mount() : nullptr;
    volume = mount != nullptr ? notebook.find_volume(mount->volume) : nullptr;
  }
  return volume != nullptr && volume->kind == VolumeKind::kMemoryEmptyDir ? volume : nullptr;
}

StringMap record_of(const Workload& notebook) {
  StringMap record;
  if (!notebook.annotation(keys::kApplied)) return record;
  for (const auto key : {keys::kApplied, keys::kReason}) {
    if (const auto value = notebook.annotation(key)) record.emplace(key, *value);
  }
  return record;
}

void restore(const Workload& before, const Workload& after, const Rules& rules,
             Decision& decision) {
  Changes& changes = decision.changes;
  // A manifest that was exported from the cluster may hold what we have since taken out.
  const auto applied = Applied::of(after);
  const bool has_added = applied && applied->verb == Applied::Verb::kAdded;
  for (const Volume* ours : {find_note(after), has_added ? applied->find_in(after) : nullptr}) {
    if (ours != nullptr && before.find_volume(ours->name) == nullptr) {
      changes.removed_volumes.push_back(ours->name);
    }
  }
  if (const Volume* note = find_note(before);
      note != nullptr && after.find_volume(note->name) == nullptr) {
    changes.note = put_back(*note, before);
  }
  Workload rest = after;
  rest.remove_volumes(changes.removed_volumes);
  restore_shm(before, rest, *find_main_container(rest, rules), rules, decision);
}

}  // namespace shm_injector
