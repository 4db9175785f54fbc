#include "shm_injector/workload.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "shm_injector/keys.h"

namespace shm_injector {
namespace {

std::optional<std::string_view> lookup(const StringMap& map, std::string_view key) {
  const auto found = map.find(key);
  if (found == map.end()) return std::nullopt;
  return found->second;
}

}  // namespace

const Mount* Container::shm_mount() const {
  for (const auto& mount : std::views::reverse(mounts)) {
    if (mount.path == keys::kShmPath) return &mount;
  }
  return nullptr;
}

std::optional<std::string_view> Workload::label(std::string_view key) const {
  return lookup(labels, key);
}

std::optional<std::string_view> Workload::annotation(std::string_view key) const {
  return lookup(annotations, key);
}

std::optional<std::string_view> Workload::size_request() const {
  return annotation(keys::kSize).or_else([&] { return label(keys::kSize); });
}

bool Workload::asks_by_label() const { return label(keys::kSize) && !annotation(keys::kSize); }

const Volume* Workload::find_volume(std::string_view name) const {
  const auto found = std::ranges::find(volumes, name, &Volume::name);
  return found == volumes.end() ? nullptr : &*found;
}

const Volume* Workload::memory_volume_of(const Container& container) const {
  const Mount* mount = container.shm_mount();
  const Volume* volume = mount != nullptr ? find_volume(mount->volume) : nullptr;
  return volume != nullptr && volume->kind == VolumeKind::kMemoryEmptyDir ? volume : nullptr;
}

std::size_t Workload::index_of(const Volume& volume) const {
  return static_cast<std::size_t>(&volume - volumes.data());
}

std::optional<Bytes> Workload::memory_limit_of(const Container& container) const {
  if (container.memory_limit && pod_memory_limit) {
    return std::min(*container.memory_limit, *pod_memory_limit);
  }
  return container.memory_limit ? container.memory_limit : pod_memory_limit;
}

const Volume* Workload::our_volume() const {
  std::set<std::string_view> mounted;
  for (const auto& container : containers) {
    const Mount* mount = container.shm_mount();
    if (mount != nullptr && is_our_volume_name(mount->volume)) mounted.insert(mount->volume);
  }
  const auto found = std::ranges::find_if(volumes, [&](const Volume& volume) {
    return volume.kind == VolumeKind::kMemoryEmptyDir && mounted.contains(volume.name);
  });
  return found == volumes.end() ? nullptr : &*found;
}

void Workload::remove_volumes(const std::vector<std::string>& names) {
  std::erase_if(volumes,
                [&](const Volume& each) { return std::ranges::contains(names, each.name); });
  for (Container& container : containers) {
    std::erase_if(container.mounts,
                  [&](const Mount& each) { return std::ranges::contains(names, each.volume); });
  }
}

std::string Volume::size_text() const {
  std::string text = verbatim_size_limit;
  std::erase(text, '"');
  return parse_quantity(text) == size_limit ? text : format_quantity(size_limit.value_or(0));
}

bool is_our_volume_name(std::string_view name) {
  if (name == keys::kVolumeName) return true;
  if (!name.starts_with(keys::kVolumeName)) return false;
  name.remove_prefix(keys::kVolumeName.size());
  if (name.starts_with('-')) name.remove_prefix(1);
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string clean_path(std::string_view path) {
  const bool is_clean =
      path.starts_with('/') && !path.ends_with('/') && !path.contains("//") && !path.contains("/.");
  if (is_clean) return std::string(path);
  std::string cleaned;
  cleaned.reserve(path.size());
  for (const auto range : std::views::split(path, '/')) {
    const std::string_view part(range);
    if (part == "..") {
      cleaned.erase(std::min(cleaned.rfind('/'), cleaned.size()));
    } else if (!part.empty() && part != ".") {
      cleaned.append("/").append(part);
    }
  }
  return cleaned.empty() ? "/" : cleaned;
}

}  // namespace shm_injector
