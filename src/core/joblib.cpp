#include "shm_injector/joblib.h"

#include <algorithm>
#include <format>
#include <utility>

#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector::joblib {
namespace {

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

/// The deepest mount that holds the path, or null if the path is on the container's root.
const Mount* find_mount_holding(const Container& container, std::string_view path) {
  const Mount* deepest = nullptr;
  for (const Mount& mount : container.mounts) {
    if (is_within(path, mount.path) &&
        (deepest == nullptr || mount.path.size() >= deepest->path.size()))
      deepest = &mount;
  }
  return deepest;
}

/// A mount with no volume counts as writable, since it gets one later from a StatefulSet's claims.
bool is_writable(const Mount& mount, const Volume* volume) {
  return !mount.read_only && (volume == nullptr || !volume->read_only);
}

std::optional<std::string_view> find_own_folder(const Container& container) {
  for (const auto name : variables::kTempFolders) {
    const auto own = container.env.find(name);
    if (own != container.env.end() && !own->second.empty()) return own->second;
  }
  return std::nullopt;
}

/// Whether the container can write to a volume on a disk besides the one at `used`.
bool has_other_disk(const Workload& workload, const Container& container, const Mount* used,
                    bool counts_empty_dirs) {
  return std::ranges::any_of(container.mounts, [&](const Mount& mount) {
    if (mount.path == keys::kShmPath || (used != nullptr && mount.volume == used->volume))
      return false;
    const Volume* volume = workload.find_volume(mount.volume);
    const VolumeKind kind = volume != nullptr ? volume->kind : VolumeKind::kOther;
    return is_writable(mount, volume) &&
           (kind == VolumeKind::kOther || (counts_empty_dirs && kind == VolumeKind::kDiskEmptyDir));
  });
}

/// Whether a script or the image may choose a folder with more room than /tmp. `used` is the mount
/// that holds /tmp, or null.
bool has_more_room_elsewhere(const Workload& workload, const Container& container,
                             const Mount* used, const Volume* volume) {
  if (volume != nullptr && volume->is_bounded)
    return has_other_disk(workload, container, used, true);
  if (used != nullptr && (volume == nullptr || volume->kind != VolumeKind::kDiskEmptyDir))
    return false;
  // The containers' storage limits add up to a limit for the whole pod, which also covers
  // emptyDirs.
  const auto limits = std::ranges::count_if(workload.containers, &Container::has_storage_limit);
  const bool pod_has_more = used == nullptr && container.has_storage_limit && limits > 1;
  return limits > 0 && has_other_disk(workload, container, used, pod_has_more);
}

bool lacks_variable(const Workload& workload, const Container& container, const Container& main,
                    const Rules& rules) {
  return !container.env.contains(variables::kJoblibFolder) &&
         (&container == &main || !is_helper(workload, container, rules));
}

/// A small container with another image is a sidecar, which is no reason to hold the size down.
bool may_run_the_job(const Container& container, const Container& main) {
  return container.image == main.image || container.memory_limit > kGi;
}

/// Whether joblib would use a /dev/shm of this size. A volume with no size is as large as the pod
/// may grow.
bool attracts_joblib(std::optional<Bytes> size) { return !size || size > kThreshold; }

std::optional<Bytes> size_after(const Changes& changes, const Workload& workload,
                                const Volume& volume) {
  const bool is_resized = changes.size && changes.size->volume == workload.index_of(volume);
  return is_resized ? changes.size->size : volume.size_limit;
}

}  // namespace

std::expected<std::string, std::string_view> find_folder(const Workload& workload,
                                                         const Container& container) {
  const auto own = find_own_folder(container);
  const std::string_view folder = own.value_or("/tmp");
  if (!folder.starts_with('/') || folder.contains('$')) {
    return std::unexpected("has a temporary folder that its spec does not show");
  }
  const auto path = clean_path(folder);
  const Mount* mount = find_mount_holding(container, path);
  const Volume* volume = mount != nullptr ? workload.find_volume(mount->volume) : nullptr;
  // Python skips a temporary folder that it cannot use, but joblib fails if it is told to use one.
  const bool can_write = mount != nullptr
                             ? is_writable(*mount, volume)
                             : !container.has_read_only_root &&
                                   (is_within(path, "/tmp") || is_within(path, "/var/tmp"));
  if (!can_write) {
    return std::unexpected(own ? "may not be able to write to its temporary folder"
                               : "cannot write to /tmp");
  }
  if (container.may_hide_temp_folder && has_other_disk(workload, container, mount, true)) {
    return std::unexpected("may name a temporary folder in its command or a ConfigMap");
  }
  if (!own && has_more_room_elsewhere(workload, container, mount, volume)) {
    return std::unexpected("has less room in /tmp than on another of its volumes");
  }
  return std::string(folder);
}

std::optional<std::string> find_cause_to_hold(const Workload& workload, const Container& main,
                                              const Rules& rules) {
  const auto has_accelerator = [&](const auto& each) { return accelerator_count(each, rules) > 0; };
  if (!rules.joblib_temp_folder || std::ranges::any_of(workload.containers, has_accelerator)) {
    return std::nullopt;
  }
  const Mount* main_mount = main.shm_mount();
  for (const Container& container : workload.containers) {
    const Mount* own = container.shm_mount();
    const bool shares_volume =
        own == nullptr || (main_mount != nullptr && own->volume == main_mount->volume);
    if (!shares_volume || !may_run_the_job(container, main)) continue;
    const auto folder = find_folder(workload, container);
    if (!folder && lacks_variable(workload, container, main, rules)) {
      return std::format("container {} {}", in_quotes(container.name), folder.error());
    }
  }
  return std::nullopt;
}

void add_variables(const Workload& workload, const Container& main, const Rules& rules,
                   Changes& changes, const Volume* ours) {
  if (!rules.joblib_temp_folder) return;
  const auto would_move_to_shm = [&](std::size_t index) {
    if (const Volume* own = workload.memory_volume_of(workload.containers[index])) {
      return attracts_joblib(size_after(changes, workload, *own)) &&
             (own == ours || !attracts_joblib(own->size_limit));
    }
    const auto mount = std::ranges::find(changes.mounts, index, &MountAddition::container);
    if (mount == changes.mounts.end()) return false;
    return attracts_joblib(
        changes.volume ? changes.volume->size
                       : size_after(changes, workload, *workload.find_volume(mount->volume)));
  };
  changes.variables.clear();
  for (std::size_t i = 0; i < workload.containers.size(); ++i) {
    const Container& container = workload.containers[i];
    if (!would_move_to_shm(i) || !lacks_variable(workload, container, main, rules)) continue;
    if (auto folder = find_folder(workload, container)) {
      changes.variables.emplace_back(i, std::string(variables::kJoblibFolder), *std::move(folder));
    }
  }
}

}  // namespace shm_injector::joblib
