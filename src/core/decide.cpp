#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "core/annotate.h"
#include "core/notebook_keys.h"
#include "core/volume_state.h"
#include "core/warnings.h"
#include "shm_injector/applied.h"
#include "shm_injector/decision.h"
#include "shm_injector/joblib.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using Verb = Applied::Verb;

std::string unused_volume_name(const Workload& workload, std::string_view wanted) {
  // A mount with no volume may get one later, from a StatefulSet's claims or another webhook.
  std::set<std::string_view> taken;
  const auto note = [&](std::string_view name) {
    if (name.starts_with(wanted)) taken.insert(name);
  };
  for (const auto& volume : workload.volumes) note(volume.name);
  for (const auto& container : workload.containers) {
    for (const auto& mount : container.mounts) note(mount.volume);
  }
  std::string name(wanted);
  for (int number = 2; taken.contains(name); ++number) name = std::format("{}-{}", wanted, number);
  return name;
}

/// Decides what becomes of /dev/shm in a workload that is ours to change.
class VolumePlanner {
 public:
  VolumePlanner(const Workload& workload, const Container& main, const Rules& rules,
                const Marking& marking)
      : workload_(workload),
        main_(main),
        rules_(rules),
        marking_(marking),
        limit_(workload.memory_limit_of(main)),
        sizing_(work_out_size(workload, main, rules)),
        applied_(Applied::of(workload)) {}

  Decision plan() && {
    decision_.main_container = main_.name;
    if (const Volume* ours = find_ours()) {
      size_memory_volume(*ours, MadeBy::kWebhook);
      mount_in_later_containers(*ours);
    } else if (const Mount* mount = main_.shm_mount()) {
      review_authors_mount(*mount);
    } else {
      add_volume();
    }
    warnings::about_unusable_annotation(sizing_, decision_);
    warnings::about_read_only_mounts(workload_, decision_.warnings);
    return std::move(decision_);
  }

 private:
  [[nodiscard]] const Volume* find_ours() const {
    if (const Volume* ours = workload_.our_volume()) return ours;
    // Re-applying a manifest can drop the mounts and leave the volume. Reuse that volume, so that
    // unmounted ones do not pile up.
    if (!applied_ || !is_our_volume_name(applied_->volume) || main_.shm_mount() != nullptr) {
      return nullptr;
    }
    const Volume* orphan = applied_->find_in(workload_);
    return orphan != nullptr && orphan->kind == VolumeKind::kMemoryEmptyDir ? orphan : nullptr;
  }

  void add_volume() {
    if (sizing_.size == 0 || (!sizing_.from_annotation && sizing_.size <= kRuntimeDefaultSize)) {
      conclude(Reason::kTooSmall, sizing_.sentence + " is no more than the default 64Mi");
      return;
    }
    const auto name = unused_volume_name(workload_, marking_.volume_name);
    decision_.changes.volume = {
        .position = workload_.volumes.size(), .name = name, .size = sizing_.size};
    mount_where_missing(name);
    if (sizing_.warning) decision_.warnings.push_back(*sizing_.warning);
    conclude_with_size(Reason::kAdded, {.verb = Verb::kAdded, .volume = name, .size = sizing_.size},
                       sizing_.sentence);
  }

  void review_authors_mount(const Mount& mount) {
    const Volume* volume = workload_.find_volume(mount.volume);
    if (volume != nullptr && volume->kind == VolumeKind::kMemoryEmptyDir) {
      size_memory_volume(*volume, MadeBy::kAuthor);
      return;
    }
    const auto name = in_quotes(mount.volume);
    conclude(Reason::kOtherVolume, std::format("/dev/shm is already volume {}", name));
    if (volume != nullptr && volume->kind == VolumeKind::kDiskEmptyDir) {
      decision_.warnings.push_back(
          std::format("/dev/shm (volume {}) is on disk, which is slow; set medium: Memory", name));
    }
  }

  /// Follows the table "The volume" in docs/behaviour.md. Two rules come before that table: a
  /// Notebook's Pod keeps its size, and the size annotation overrides any other size.
  void size_memory_volume(const Volume& volume, MadeBy made_by) {
    decision_.size = volume.size_limit;
    const SizedBy sized_by = who_sized(volume, applied_);
    if (sized_by != SizedBy::kNobody && is_notebook_pod(workload_)) {
      return keep_notebooks_size(volume, made_by, sized_by);
    }
    if (sizing_.from_annotation) return work_out_again(volume, sized_by);

    const bool is_ours = made_by == MadeBy::kWebhook;
    const bool was_set_by_author =
        sized_by == SizedBy::kAuthor ||
        (!is_ours && sized_by != SizedBy::kNobody && sized_by != SizedBy::kOurCap);
    if (was_set_by_author && may_raise(volume)) return raise(volume, sized_by);
    switch (sized_by) {
      case SizedBy::kNobody:
      case SizedBy::kOurCap: return cap(volume);
      case SizedBy::kAuthor: return leave_authors_size(volume);
      case SizedBy::kOurAddition:
        return is_ours ? work_out_again(volume, sized_by) : leave_authors_size(volume);
      case SizedBy::kOurResize: return is_ours ? work_out_again(volume, sized_by) : cap(volume);
    }
  }

  /// A Notebook's Pod is not raised, since there we cannot tell a hard-coded size from one that the
  /// Notebook asked for. Nor is a volume that also backs another path, since its size was not
  /// chosen for /dev/shm alone.
  [[nodiscard]] bool may_raise(const Volume& volume) const {
    return rules_.existing == Existing::kRaise && workload_.kind == WorkloadKind::kPod &&
           !is_notebook_pod(workload_) && find_other_use(volume) == nullptr;
  }

  void raise(const Volume& volume, SizedBy sized_by) {
    Sizing sizing = sizing_;
    if (sizing.is_held && volume.size_limit > joblib::kThreshold) {
      Rules unheld = rules_;  // joblib uses this volume already, so a hold would not help.
      unheld.joblib_temp_folder = false;
      sizing = work_out_size(workload_, main_, unheld);
    }
    if (sizing.size > volume.size_limit) {
      resize(volume, Verb::kResized, sizing.size,
             sizing.sentence + ", as the setting existing is raise");
    } else if (sized_by != SizedBy::kOurResize) {
      leave_authors_size(volume);
    } else if (limit_ && volume.size_limit > size_ceiling(*limit_)) {
      resize(volume, Verb::kResized, size_ceiling(*limit_), ceiling_sentence());
    } else {
      conclude(Reason::kUpToDate, "the size was raised already");
    }
  }

  void work_out_again(const Volume& volume, SizedBy sized_by) {
    if (sizing_.warning) decision_.warnings.push_back(*sizing_.warning);
    const Verb verb = sized_by == SizedBy::kOurAddition ? Verb::kAdded : Verb::kResized;
    if (sizing_.from_annotation || sizing_.size >= kRuntimeDefaultSize) {
      resize(volume, verb, sizing_.size, sizing_.sentence);
    } else if (limit_ && size_ceiling(*limit_) < kRuntimeDefaultSize) {
      resize(volume, verb, size_ceiling(*limit_), ceiling_sentence());
    } else {
      // The volume cannot be removed, so it must be at least as large as the default /dev/shm.
      resize(volume, verb, kRuntimeDefaultSize, sizing_.sentence + ", raised to the default 64Mi");
    }
  }

  /// For a Notebook's Pod, whose spec is current but whose annotations date from the creation of
  /// its StatefulSet.
  void keep_notebooks_size(const Volume& volume, MadeBy made_by, SizedBy sized_by) {
    const bool is_ours = made_by == MadeBy::kWebhook;
    // A PodDefault or a LimitRange may have given the Pod what its Notebook lacks.
    if (is_ours && sized_by == SizedBy::kOurAddition && sizing_.is_held &&
        volume.size_limit > sizing_.size) {
      resize(volume, Verb::kAdded, sizing_.size, sizing_.sentence);
    } else if (is_ours && limit_ && volume.size_limit > size_ceiling(*limit_)) {
      resize(volume, Verb::kAdded, size_ceiling(*limit_), ceiling_sentence());
    } else if (is_ours || is_our_size(sized_by)) {
      conclude(Reason::kUpToDate, "the size was decided for the Notebook");
      warnings::about_size(workload_, main_, volume, rules_, decision_.warnings);
    } else {
      leave_authors_size(volume);
    }
  }

  void cap(const Volume& volume) {
    const auto name = in_quotes(volume.name);
    if (rules_.existing == Existing::kKeep) {
      conclude(Reason::kUncappedKept,
               std::format("volume {} keeps no sizeLimit, as the setting existing is keep", name));
    } else if (!limit_) {
      leave_uncapped(Reason::kUncappedNoLimit,
                     std::format("container {} has no memory limit", in_quotes(main_.name)),
                     volume);
    } else if (!workload_.may_restart) {
      conclude(Reason::kUncappedNoRestart,
               std::format("volume {} needs no cap, as the pod's containers never restart", name));
    } else if (const Container* helper = find_helper_that_pays(workload_, main_, volume, rules_)) {
      conclude(Reason::kUncappedShared,
               std::format(
                   "volume {} needs no cap, as container {} writes to it under a limit of its own",
                   name, in_quotes(helper->name)));
    } else if (const Container* other = find_other_user(volume)) {
      leave_uncapped(Reason::kUncappedShared,
                     std::format("container {} mounts it too", in_quotes(other->name)), volume);
    } else if (const Mount* mount = find_other_use(volume)) {
      leave_uncapped(Reason::kUncappedShared, "it also backs " + in_quotes(mount->path), volume);
    } else {
      return resize(volume, Verb::kCapped, size_ceiling(*limit_), ceiling_sentence());
    }
    // An earlier cap of ours may no longer fit the limit.
    if (volume.size_limit)
      warnings::about_size(workload_, main_, volume, rules_, decision_.warnings);
  }

  [[nodiscard]] const Container* find_other_user(const Volume& volume) const {
    const auto found = std::ranges::find_if(workload_.containers, [&](const Container& container) {
      return &container != &main_ &&
             std::ranges::contains(container.mounts, volume.name, &Mount::volume) &&
             !is_helper(workload_, container, rules_);
    });
    return found == workload_.containers.end() ? nullptr : &*found;
  }

  /// Finds a mount of the volume at another path. A cap would limit whatever else the volume holds,
  /// such as /tmp through a subPath.
  [[nodiscard]] const Mount* find_other_use(const Volume& volume) const {
    const auto found = std::ranges::find_if(main_.mounts, [&](const Mount& mount) {
      return mount.volume == volume.name && mount.path != keys::kShmPath;
    });
    return found == main_.mounts.end() ? nullptr : &*found;
  }

  void leave_uncapped(Reason reason, std::string_view cause, const Volume& volume) {
    conclude(reason,
             std::format("volume {} cannot be capped, as {}", in_quotes(volume.name), cause));
    const auto state =
        volume.size_limit ? "stays at " + describe_size(*volume.size_limit) : "was not capped";
    decision_.warnings.push_back(
        std::format("/dev/shm {}, as {}; set its sizeLimit or {}", state, cause, keys::kSize));
  }

  void leave_authors_size(const Volume& volume) {
    conclude(Reason::kAuthorSized,
             std::format("volume {} was sized by its author", in_quotes(volume.name)));
    warnings::about_size(workload_, main_, volume, rules_, decision_.warnings);
  }

  void resize(const Volume& volume, Verb verb, Bytes size, const std::string& sentence) {
    if (size == 0) {
      conclude(Reason::kTooSmall, sentence + " is under 1Mi");
    } else if (size == volume.size_limit) {
      conclude(Reason::kUpToDate, sentence);
    } else {
      decision_.changes.size = {.volume = workload_.index_of(volume), .size = size};
      if (marking_.annotate)
        warnings::about_applying_again(workload_, volume, size, decision_.warnings);
      conclude_with_size(verb == Verb::kCapped ? Reason::kCapped : Reason::kResized,
                         {.verb = verb, .volume = volume.name, .size = size}, sentence);
    }
  }

  void mount_in_later_containers(const Volume& ours) {
    if (workload_.host_ipc) return;  // Containers with no mount use the node's /dev/shm.
    mount_where_missing(ours.name);
    if (decision_.changes.size || decision_.changes.mounts.empty()) return;
    conclude(Reason::kMounted,
             std::format("containers that came later must share volume {}", in_quotes(ours.name)));
  }

  /// Containers that mount nothing at /dev/shm share the default one, so they must all get our
  /// volume in order to go on sharing.
  void mount_where_missing(const std::string& volume) {
    decision_.changes.mounts.reserve(workload_.containers.size());
    for (std::size_t i = 0; i < workload_.containers.size(); ++i) {
      const Container& container = workload_.containers[i];
      if (container.shm_mount() != nullptr) continue;
      decision_.changes.mounts.push_back(
          {.container = i, .position = container.mounts.size(), .volume = volume});
    }
  }

  [[nodiscard]] std::string ceiling_sentence() const {
    return "the most that is safe under " + describe_limit(workload_, main_);
  }

  void conclude_with_size(Reason reason, const Applied& applied, const std::string& sentence) {
    conclude(reason, sentence);
    decision_.size = applied.size;
    if (!marking_.annotate) return;
    annotate(
        workload_,
        {{std::string(keys::kApplied), applied.text()}, {std::string(keys::kReason), sentence}},
        decision_.changes);
  }

  void conclude(Reason reason, std::string sentence) {
    decision_.reason = reason;
    decision_.sentence = std::move(sentence);
  }

  const Workload& workload_;
  const Container& main_;
  const Rules& rules_;
  const Marking& marking_;
  std::optional<Bytes> limit_;
  Sizing sizing_;
  std::optional<Applied> applied_;
  Decision decision_;
};

Decision refusal(const Exclusion& cause) {
  return {.reason = cause.reason, .sentence = std::string(cause.sentence)};
}

}  // namespace

Decision decide(const Workload& workload, const Rules& rules, const Marking& marking) {
  const auto exclusion = find_exclusion(workload, rules);
  if (exclusion && exclusion->reason == Reason::kOptedOut) return refusal(*exclusion);
  auto match = find_match(workload, rules);
  if (!match) return refusal({Reason::kNotMl, "no label, annotation or rule marks it as ML"});
  const Container* main = find_main_container(workload, rules);
  Decision decision = exclusion         ? refusal(*exclusion)
                      : main == nullptr ? refusal({Reason::kNoContainers, "it has no containers"})
                                        : VolumePlanner(workload, *main, rules, marking).plan();
  decision.matched = *std::move(match);
  if (exclusion || main == nullptr) return decision;
  if (!marking.annotate) {
    joblib::add_variables(workload, *main, rules, decision.changes);
  } else if (workload.kind == WorkloadKind::kPod) {  // These additions would restart a Notebook.
    add_companions(workload, *main, rules, decision.changes);
  }
  return decision;
}

}  // namespace shm_injector
