#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/label_selector.h"
#include "shm_injector/quantity.h"

namespace shm_injector {

struct Mount {
  std::string volume;
  std::string path;  ///< As `clean_path` gives it.
  bool read_only = false;
  bool bidirectional = false;
  /// The mount's source text, kept for mounts at /dev/shm so that one can be put back unchanged.
  std::string verbatim;
};

struct Container {
  std::string name;
  bool is_init = false;                 ///< Listed under initContainers, as sidecars are.
  std::size_t index = 0;                ///< Position in its own list.
  std::optional<Bytes> memory_limit;    ///< Never zero: a limit of zero is read as none.
  std::optional<Bytes> memory_request;  ///< Never zero.
  /// The resources with a domain in their name, each with the larger of its limit and its request.
  std::map<std::string, std::int64_t, std::less<>> extended_resources;
  std::vector<Mount> mounts;
  bool has_device_at_shm = false;
  std::string image;
  /// Devices that no resource names: DRA claims, and fractions of a GPU asked for by annotation.
  std::int64_t device_claims = 0;
  std::int64_t gpu_fractions = 0;
  /// Holds only the variables named in keys.h. A value that the spec does not show is stored as a
  /// reference, such as "$(TMPDIR)".
  StringMap env;
  std::size_t env_length = 0;  ///< The length of the container's whole `env` list.
  /// The container's command names TMPDIR, or it takes its variables from a ConfigMap.
  bool may_hide_temp_folder = false;
  bool has_read_only_root = false;
  bool has_storage_limit = false;  ///< The container has a limit on ephemeral storage.

  /// The mount that the container sees at /dev/shm, or null. The last one hides any before it.
  [[nodiscard]] const Mount* shm_mount() const;
};

enum class VolumeKind : std::uint8_t { kMemoryEmptyDir, kDiskEmptyDir, kOther };

struct Volume {
  std::string name;
  VolumeKind kind = VolumeKind::kOther;
  std::optional<Bytes> size_limit;  ///< Never zero, which the kubelet reads as no limit.
  /// The source text of a Memory emptyDir and of its sizeLimit, so that they can be put back.
  std::string verbatim;
  std::string verbatim_size_limit;
  bool read_only = false;   ///< Read-only whatever its mounts say, like a ConfigMap.
  bool is_bounded = false;  ///< An emptyDir that has a sizeLimit or is in memory.

  /// The sizeLimit as it was written, which a controller may compare as text.
  [[nodiscard]] std::string size_text() const;
};

/// An empty key stands for every key, and an empty effect for every effect.
struct Toleration {
  std::string key;
  std::optional<std::string> value;  ///< Absent if any value will do.
  std::string effect;
};

/// Which nodes a pod may run on.
struct Placement {
  std::string node_name;
  LabelSelector node_selector;
  /// The terms of the required node affinity. A node needs to meet only one. The key
  /// "metadata.name" stands for the node's name.
  std::vector<LabelSelector> terms;
  std::vector<Toleration> tolerations;  ///< Read only for a pod that MPS could serve.
};

/// A pod template counts as a Pod.
enum class WorkloadKind : std::uint8_t { kPod, kNotebook };

/// All that a decision may depend on, and no more.
struct Workload {
  WorkloadKind kind = WorkloadKind::kPod;
  bool has_metadata = false;
  StringMap labels;
  StringMap annotations;  ///< Holds every key, but values only for the keys that we write.
  std::size_t annotation_bytes = 0;

  bool host_ipc = false;
  std::string os;
  Placement placement;
  /// A node where the pod could get a GPU through MPS. The caller sets this if it knows the nodes.
  std::string mps_node;
  bool may_restart = true;  ///< False if no container can start a second time in this pod.
  std::optional<Bytes> pod_memory_limit;
  std::vector<Container> containers;  ///< Init containers first.
  std::vector<Volume> volumes;
  bool made_by_apply = false;  ///< It came from a manifest that may be applied again.
  /// The Notebook's manifest holds our `applied` annotation, as one exported from the cluster does.
  bool manifest_has_applied = false;
  std::optional<Bytes> pod_memory_request;
  std::optional<Bytes> crio_size;  ///< What CRI-O's annotation asks for, if that is a valid size.
  std::string runtime_class;

  [[nodiscard]] std::optional<std::string_view> label(std::string_view key) const;
  [[nodiscard]] std::optional<std::string_view> annotation(std::string_view key) const;
  /// The size annotation, or else the label of the same name.
  [[nodiscard]] std::optional<std::string_view> size_request() const;
  /// Whether the size request comes from the label, and not from the annotation.
  [[nodiscard]] bool asks_by_label() const;
  [[nodiscard]] const Volume* find_volume(std::string_view name) const;
  /// The Memory emptyDir that the container has at /dev/shm, or null.
  [[nodiscard]] const Volume* memory_volume_of(const Container& container) const;
  /// `volume` must be one of `volumes`.
  [[nodiscard]] std::size_t index_of(const Volume& volume) const;

  /// The container's own memory limit or the pod-level one, the smaller if both are set.
  [[nodiscard]] std::optional<Bytes> memory_limit_of(const Container& container) const;

  /// Our volume, or null. It is a Memory emptyDir with our name that a container mounts at
  /// /dev/shm.
  [[nodiscard]] const Volume* our_volume() const;

  /// Also removes the mounts of those volumes.
  void remove_volumes(const std::vector<std::string>& names);
};

/// Whether the name is "shm-injector", with or without a number after it.
bool is_our_volume_name(std::string_view name);

/// A mount path as the container runtime compares it: rooted, with no ".", ".." or extra slash.
std::string clean_path(std::string_view path);

}  // namespace shm_injector
