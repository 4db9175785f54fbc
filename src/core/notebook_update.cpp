#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "core/annotate.h"
#include "core/volume_state.h"
#include "shm_injector/applied.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

bool is_stopped(const Workload& notebook) {
  return notebook.annotation(kubeflow::kStopped).has_value();
}

void carry_annotations_over(const Workload& before, const Workload& after, Changes& changes) {
  if (const auto applied = before.annotation(keys::kApplied)) {
    annotate(after, *applied, before.annotation(keys::kReason), changes);
  }
}

Decision decide_afresh(const Workload& before, const Workload& after, const Rules& rules) {
  const auto applied = Applied::of(before);
  const Volume* sized = applied ? after.find_volume(applied->volume) : nullptr;
  if (after.annotation(keys::kApplied) || sized == nullptr || !applied->describes(*sized)) {
    return decide(after, rules);
  }
  // The update dropped `applied` but kept the volume, whose size must not pass for its author's.
  Workload remembered = after;
  const auto text = applied->text();
  remembered.annotations.emplace(keys::kApplied, text);
  remembered.annotation_bytes += keys::kApplied.size() + text.size();
  Decision decision = decide(remembered, rules);
  if (decision.size == applied->size) carry_annotations_over(before, after, decision.changes);
  return decision;
}

/// The volume that we added or sized, if there is one.
const Volume* find_managed_volume(const Workload& notebook) {
  if (const Volume* ours = notebook.our_volume()) return ours;
  const auto applied = Applied::of(notebook);
  const Volume* sized = applied ? notebook.find_volume(applied->volume) : nullptr;
  const bool still_ours =
      sized != nullptr && sized->kind == VolumeKind::kMemoryEmptyDir && applied->describes(*sized);
  return still_ours ? sized : nullptr;
}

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
  kSizeDropped,    ///< It stays, with the sizeLimit that the manifest had before we replaced it.
  kVolumeDropped,  ///< It is ours, and the manifest does not know of it.
  kGivenUp,        ///< The author has removed or replaced it on purpose.
};

bool drops_our_size(const Workload& before, const Workload& after, const Volume& managed,
                    const Volume& kept) {
  const SizedBy was = who_sized(managed, Applied::of(before));
  if (!is_our_size(was) || kept.size_limit == managed.size_limit) return false;
  // A manifest exported from the cluster holds an earlier size of ours, with its own `applied`.
  if (who_sized(kept, Applied::of(after)) != SizedBy::kAuthor) return true;
  return was == SizedBy::kOurResize && before.annotation(keys::kSize) &&
         after.annotation(keys::kSize);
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

void restore(const Workload& before, const Workload& after, const Container& main,
             Decision& decision) {
  const Volume* managed = find_managed_volume(before);
  if (managed == nullptr) return;
  const MadeBy made_by = managed == before.our_volume() ? MadeBy::kWebhook : MadeBy::kAuthor;
  const Fate fate = fate_of(*managed, made_by, before, after, main);
  if (fate == Fate::kGivenUp) return;

  Changes& changes = decision.changes;
  if (made_by == MadeBy::kWebhook) restore_mounts(before, after, *managed, changes);
  if (changes.mounts.empty() && !is_mounted(after, managed->name)) return;

  const Volume* kept = after.find_volume(managed->name);
  const Bytes size = managed->size_limit.value_or(0);
  if (fate == Fate::kVolumeDropped) {
    changes.volume = {.position = std::min(before.index_of(*managed), after.volumes.size()),
                      .name = managed->name,
                      .size = size,
                      .verbatim = managed->verbatim};
  } else if (fate == Fate::kSizeDropped) {
    changes.size = {
        .volume = after.index_of(*kept), .size = size, .verbatim = managed->verbatim_size_limit};
  }
  decision.size = fate == Fate::kKept ? kept->size_limit : managed->size_limit;
  if (decision.size == managed->size_limit) carry_annotations_over(before, after, changes);
}

void warn_of_new_annotation(const Workload& before, const Workload& after, const Container& main,
                            const Rules& rules, Decision& decision) {
  const auto annotation = after.annotation(keys::kSize);
  if (!annotation || annotation == before.annotation(keys::kSize)) return;
  const Sizing sizing = work_out_size(after, main, rules);
  decision.warnings.push_back(
      sizing.annotation_fault
          ? *sizing.annotation_fault + "; /dev/shm is left as it is"
          : std::format("{} applies at the next stop and start of this notebook", keys::kSize));
}

}  // namespace

Decision decide_notebook_update(const Workload& before, const Workload& after, const Rules& rules) {
  const Container* main_before = find_main_container(before, rules);
  const Container* main = find_main_container(after, rules);
  if (main == nullptr || find_exclusion(after)) return decide(after, rules);
  if (is_stopped(before) || is_stopped(after) || main_before == nullptr ||
      before.memory_limit_of(*main_before) != after.memory_limit_of(*main)) {
    return decide_afresh(before, after, rules);
  }

  Decision decision{.main_container = main->name};
  // Not only for workloads that match today: a change of rules must not restart a notebook.
  restore(before, after, *main, decision);
  if (!decision.changes.empty()) {
    decision.reason = Reason::kRestored;
    decision.sentence = "put back what the update dropped, so that the notebook keeps running";
  } else if (auto match = find_match(after, rules)) {
    decision.matched = *std::move(match);
    decision.reason = Reason::kNotebookRunning;
    decision.sentence = "a change would restart the running notebook";
  } else {
    return decide(after, rules);
  }
  warn_of_new_annotation(before, after, *main, rules, decision);
  return decision;
}

}  // namespace shm_injector
