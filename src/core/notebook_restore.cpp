#include "core/notebook_restore.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "core/annotate.h"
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
enum class Fate : std::uint8_t {
  kKept,           ///< It stays, at our size or at one that the update means to set.
  kSizeDropped,    ///< It stays, with a sizeLimit that the manifest may have had all along.
  kVolumeDropped,  ///< It is ours, and the manifest does not know of it.
  kGivenUp,        ///< The author has removed or replaced it on purpose.
};

bool drops_our_size(const Workload& before, const Workload& after, const Volume& managed,
                    const Volume& kept) {
  if (!managed.size_limit || kept.size_limit == managed.size_limit) return false;
  if (may_differ_from_manifest(before)) return true;
  // A manifest exported from the cluster holds an earlier size of ours, with its own `applied`.
  return is_our_size(who_sized(managed, Applied::of(before))) &&
         who_sized(kept, Applied::of(after)) != SizedBy::kAuthor;
}

Fate fate_of(const Volume& managed, MadeBy made_by, const Workload& before, const Workload& after,
             const Container& main) {
  if (brings_its_own_shm(before, main, managed)) return Fate::kGivenUp;
  const Volume* kept = after.find_volume(managed.name);
  if (kept == nullptr) return made_by == MadeBy::kWebhook ? Fate::kVolumeDropped : Fate::kGivenUp;
  if (kept->kind != VolumeKind::kMemoryEmptyDir) return Fate::kGivenUp;
  return drops_our_size(before, after, managed, *kept) ? Fate::kSizeDropped : Fate::kKept;
}

bool is_mounted(const Workload& workload, const std::string& volume) {
  return std::ranges::any_of(workload.containers, [&](const Container& container) {
    return std::ranges::contains(container.mounts, volume, &Mount::volume);
  });
}

VolumeAddition put_back(const Volume& volume, const Workload& before, const Workload& after) {
  return {.position = std::min(before.index_of(volume), after.volumes.size()),
          .name = volume.name,
          .size = volume.size_limit.value_or(0),
          .verbatim = volume.verbatim};
}

/// Keeps the size of a running notebook, and notes an author's other size for the next stop.
void put_size_off(const Workload& before, const Workload& after, const Volume& kept,
                  bool is_asked_for, StringMap& record, Decision& decision) {
  const bool is_authors = !is_asked_for && who_sized(kept, Applied::of(after)) == SizedBy::kAuthor;
  if (!is_authors && !before.annotation(keys::kManifestSize)) return;
  const auto waiting = is_authors ? format_quantity(*kept.size_limit) : std::string(kUnknownSize);
  record[std::string(keys::kManifestSize)] = waiting;
  if (!is_authors || before.annotation(keys::kManifestSize) == waiting) return;
  decision.warnings.push_back(std::format(
      "sizeLimit {} applies {}", describe_size(*kept.size_limit),
      lacks_room_for_annotations(after) ? "only if it is set while this notebook is stopped"
                                        : "at the next stop and start of this notebook"));
}

}  // namespace

const Volume* find_unmounted_volume(const Workload& notebook) {
  const auto looks_like_ours = [](const Volume& volume) {
    return volume.kind == VolumeKind::kMemoryEmptyDir && is_our_volume_name(volume.name);
  };
  // We add one volume at most, so an author made any further one.
  if (std::ranges::count_if(notebook.volumes, looks_like_ours) != 1) return nullptr;
  const Volume& volume = *std::ranges::find_if(notebook.volumes, looks_like_ours);
  return is_mounted(notebook, volume.name) ? nullptr : &volume;
}

const Volume* find_managed_volume(const Workload& notebook, const Rules& rules) {
  if (const Volume* ours = notebook.our_volume()) return ours;
  const auto applied = Applied::of(notebook);
  const Volume* volume = applied ? notebook.find_volume(applied->volume) : nullptr;
  if (volume == nullptr || !applied->describes(*volume)) {
    const Container* main = find_main_container(notebook, rules);
    const Mount* mount =
        main != nullptr && may_differ_from_manifest(notebook) ? main->shm_mount() : nullptr;
    volume = mount != nullptr ? notebook.find_volume(mount->volume) : nullptr;
  }
  return volume != nullptr && volume->kind == VolumeKind::kMemoryEmptyDir ? volume : nullptr;
}

bool may_differ_from_manifest(const Workload& notebook) {
  if (notebook.annotation(keys::kManifestSize) || lacks_room_for_annotations(notebook)) return true;
  const auto applied = Applied::of(notebook);
  const Volume* volume = applied ? notebook.find_volume(applied->volume) : nullptr;
  return volume != nullptr && who_sized(*volume, applied) == SizedBy::kOurResize;
}

StringMap record_of(const Workload& notebook) {
  StringMap record;
  if (!notebook.annotation(keys::kApplied)) return record;
  for (const auto key : {keys::kApplied, keys::kReason}) {
    if (const auto value = notebook.annotation(key)) record.emplace(key, *value);
  }
  return record;
}

void restore(const Workload& before, const Workload& after, const Container& main,
             const Rules& rules, Decision& decision) {
  Changes& changes = decision.changes;
  if (const Volume* orphan = find_unmounted_volume(before);
      orphan != nullptr && after.find_volume(orphan->name) == nullptr) {
    changes.volume = put_back(*orphan, before, after);
  }
  const Volume* managed = find_managed_volume(before, rules);
  if (managed == nullptr) return;
  const MadeBy made_by = managed == before.our_volume() ? MadeBy::kWebhook : MadeBy::kAuthor;
  const Fate fate = fate_of(*managed, made_by, before, after, main);
  if (fate == Fate::kGivenUp) return;

  if (made_by == MadeBy::kWebhook) restore_mounts(before, after, *managed, changes);
  if (changes.mounts.empty() && !is_mounted(after, managed->name)) return;

  StringMap record = record_of(before);
  // Where there was no room for it, the first update that makes room must leave the mark.
  if (!after.annotation(keys::kManifestSize) &&
      (before.annotation(keys::kManifestSize) || lacks_room_for_annotations(before))) {
    record.emplace(keys::kManifestSize,
                   before.annotation(keys::kManifestSize).value_or(kUnknownSize));
  }
  const Volume* kept = after.find_volume(managed->name);
  if (fate == Fate::kVolumeDropped) {
    changes.volume = put_back(*managed, before, after);
  } else if (fate == Fate::kSizeDropped) {
    changes.size = {.volume = after.index_of(*kept),
                    .size = *managed->size_limit,
                    .verbatim = managed->verbatim_size_limit};
    put_size_off(before, after, *kept, work_out_size(after, main, rules).from_annotation, record,
                 decision);
  }
  decision.size = fate == Fate::kKept ? kept->size_limit : managed->size_limit;
  if (decision.size == managed->size_limit) annotate(after, std::move(record), changes);
}

}  // namespace shm_injector
