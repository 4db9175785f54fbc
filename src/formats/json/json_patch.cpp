#include "formats/json/json_patch.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>
#include <utility>

#include "formats/json/json_writer.h"

namespace shm_injector {
namespace {

std::string& append_step(std::string& pointer, std::string_view key) {
  pointer += '/';
  for (const char c : key) {
    if (c == '/' || c == '~') pointer += '~';
    pointer += c == '/' ? '1' : c == '~' ? '0' : c;
  }
  return pointer;
}

class PatchWriter {
 public:
  PatchWriter(const Workload& workload, const WorkloadPointers& pointers)
      : workload_(&workload), pointers_(pointers) {
    path_.reserve(128);
  }

  std::string write(const Changes& changes) && {
    out_.array([&] {
      if (!changes.removed_volumes.empty()) remove_volumes(changes.removed_volumes);
      if (changes.size) set_size(*changes.size);
      const auto& [volume, note] = std::tie(changes.volume, changes.note);
      const bool is_note_first = note && volume && note->position < volume->position;
      if (is_note_first) add_note(*note);
      if (volume) add_volume(*volume);
      if (note && !is_note_first) add_note(*note);
      for (const auto& mount : changes.mounts) add_mount(mount);
      for (const auto& variable : changes.variables) add_variable(variable);
      if (!changes.annotations.empty()) add_annotations(changes.annotations);
      for (const auto key : changes.removed_annotations)
        remove(append_step(path_from(pointers_.metadata).append("/annotations"), key));
    });
    return std::move(out_).text();
  }

 private:
  /// Starts the path of the next operation. One buffer serves them all, since this is a hot path.
  std::string& path_from(std::string_view start) { return path_.assign(start); }

  std::string& path_from(const Container& container) {
    return path_from(pointers_.pod_spec)
        .append(container.is_init ? "/initContainers/" : "/containers/")
        .append(std::to_string(container.index));
  }

  void add(std::string_view path, auto write_value) {
    out_.object([&] {
      out_.raw(R"("op":"add")");
      out_.key("path").string(path);
      out_.key("value");
      write_value();
    });
  }

  void remove(std::string_view path) {
    out_.object([&] {
      out_.raw(R"("op":"remove")");
      out_.key("path").string(path);
    });
  }

  /// If no item would be left, the list itself is removed, since its author most likely wrote no
  /// list.
  void remove_items(const std::string& list, const auto& items, auto is_removed) {
    if (!items.empty() && std::ranges::all_of(items, is_removed)) return remove(list);
    for (std::size_t i = items.size(); i-- > 0;) {
      if (is_removed(items[i])) remove(std::format("{}/{}", list, i));
    }
  }

  void remove_volumes(const std::vector<std::string>& names) {
    remove_items(pointers_.pod_spec + "/volumes", workload_->volumes,
                 [&](const Volume& each) { return std::ranges::contains(names, each.name); });
    for (const Container& container : workload_->containers) {
      remove_items(path_from(container) + "/volumeMounts", container.mounts,
                   [&](const Mount& each) { return std::ranges::contains(names, each.volume); });
    }
    after_removals_ = *workload_;
    after_removals_->remove_volumes(names);
    workload_ = &*after_removals_;
  }

  void insert(std::string& list, std::size_t length, std::size_t position, auto write_item) {
    if (length == 0) return add(list, [&] { out_.array(write_item); });
    add(list.append("/").append(position >= length ? "-" : std::to_string(position)), write_item);
  }

  void set_size(const SizeChange& change) {
    const auto path =
        std::format("{}/volumes/{}/emptyDir/sizeLimit", pointers_.pod_spec, change.volume);
    if (change.size == 0 && change.verbatim.empty()) return remove(path);
    add(path, [&] {
      if (!change.verbatim.empty()) return out_.raw(change.verbatim);
      out_.string(format_quantity(change.size));
    });
  }

  void insert_volume(const VolumeAddition& volume, auto write_source) {
    insert(path_from(pointers_.pod_spec).append("/volumes"),
           workload_->volumes.size() + volumes_added_++, volume.position, [&] {
             if (!volume.verbatim.empty()) return out_.raw(volume.verbatim);
             out_.object([&] {
               out_.key("name").string(volume.name);
               write_source();
             });
           });
  }

  void add_volume(const VolumeAddition& volume) {
    insert_volume(volume, [&] {
      out_.key("emptyDir").object([&] {
        out_.raw(R"("medium":"Memory")");
        out_.key("sizeLimit").string(format_quantity(volume.size));
      });
    });
  }

  /// A note is a downwardAPI volume: every policy allows that kind, it holds nothing, and it does
  /// not block a drain.
  void add_note(const VolumeAddition& note) {
    insert_volume(note, [&] { out_.key("downwardAPI").raw("{}"); });
  }

  void add_variable(const VariableAddition& variable) {
    const Container& container = workload_->containers.at(variable.container);
    insert(path_from(container).append("/env"), container.env_length, container.env_length, [&] {
      out_.object([&] {
        out_.key("name").string(variable.name);
        out_.key("value").string(variable.value);
      });
    });
  }

  void add_mount(const MountAddition& mount) {
    const Container& container = workload_->containers.at(mount.container);
    insert(path_from(container).append("/volumeMounts"), container.mounts.size(), mount.position,
           [&] {
             if (!mount.verbatim.empty()) return out_.raw(mount.verbatim);
             out_.object([&] {
               out_.key("name").string(mount.volume);
               out_.key("mountPath").string(keys::kShmPath);
             });
           });
  }

  void add_annotations(const StringMap& annotations) {
    if (!workload_->has_metadata) add(pointers_.metadata, [&] { out_.raw("{}"); });
    const auto map = [&]() -> std::string& {
      return path_from(pointers_.metadata).append("/annotations");
    };
    if (workload_->annotations.empty()) add(map(), [&] { out_.raw("{}"); });
    for (const auto& [key, value] : annotations) {
      add(append_step(map(), key), [&] { out_.string(value); });
    }
  }

  const Workload* workload_;  ///< The workload as the operations so far have left it.
  std::optional<Workload> after_removals_;
  std::size_t volumes_added_ = 0;
  const WorkloadPointers& pointers_;
  std::string path_;
  JsonWriter out_;
};

}  // namespace

std::string pointer_step(std::string_view key) {
  std::string step;
  return append_step(step, key);
}

WorkloadPointers WorkloadPointers::of(WorkloadKind kind) {
  return {.metadata = "/metadata",
          .pod_spec = kind == WorkloadKind::kNotebook ? "/spec/template/spec" : "/spec"};
}

std::string json_patch_text(const Workload& workload, const Changes& changes,
                            const WorkloadPointers& pointers) {
  return PatchWriter(workload, pointers).write(changes);
}

nlohmann::json json_patch(const Workload& workload, const Changes& changes,
                          const WorkloadPointers& pointers) {
  return nlohmann::json::parse(json_patch_text(workload, changes, pointers));
}

}  // namespace shm_injector
