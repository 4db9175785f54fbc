#include "formats/json/workload_reader.h"

#include <algorithm>
#include <format>
#include <utility>

#include "formats/json/temp_folder_reader.h"
#include "shm_injector/keys.h"
#include "shm_injector/mps.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

/// Zero reads as absent, as it does to the kubelet.
std::optional<Bytes> read_quantity(JsonView value) {
  if (!value.present()) return std::nullopt;
  const auto quantity = parse_quantity(trimmed(value.scalar_text()));
  if (!quantity) value.fail("is not a valid quantity");
  if (*quantity < 0) value.fail("is negative");
  return *quantity == 0 ? std::nullopt : quantity;
}

/// Reads another product's annotation. An invalid value counts as absent, since it is not our place
/// to refuse it.
std::optional<std::int64_t> positive_quantity(JsonView value) {
  const auto quantity = parse_quantity(trimmed(value.scalar_text()));
  return quantity > 0 ? quantity : std::nullopt;
}

/// Reserves only a bounded amount, because the limits on a workload are checked only as its items
/// are read.
void make_room(auto& items, std::size_t wanted) {
  constexpr std::size_t kMostAtOnce = 32;
  items.reserve(std::min(wanted, kMostAtOnce));
}

class Reader {
 public:
  Workload read(WorkloadKind kind, JsonView metadata, JsonView spec) && {
    workload_.kind = kind;
    read_metadata(metadata);
    workload_.made_by_apply = is_made_by_apply(metadata);
    workload_.manifest_has_applied =
        kind == WorkloadKind::kNotebook && manifest_has_applied(metadata);
    const auto [host_ipc, os, resources, runtime_class, restart_policy, init_containers, containers,
                volumes] = spec.pick("hostIPC", "os", "resources", "runtimeClassName",
                                     "restartPolicy", "initContainers", "containers", "volumes");
    workload_.host_ipc = host_ipc.boolean();
    workload_.os = os["name"].string();
    workload_.pod_memory_limit = read_quantity(resources["limits"]["memory"]);
    workload_.pod_memory_request = read_quantity(resources["requests"]["memory"]);
    if (runtime_class.is_string()) workload_.runtime_class = runtime_class.string();
    workload_.may_restart = !restart_policy.is_string() || restart_policy.string() != "Never";
    make_room(workload_.containers, init_containers.item_count() + containers.item_count());
    read_containers(init_containers, /*is_init=*/true);
    read_containers(containers, /*is_init=*/false);
    make_room(workload_.volumes, volumes.item_count());
    volumes.for_each_item([&](JsonView volume) { read_volume(volume); });
    read_placement(spec);
    read_others_annotations(metadata["annotations"]);
    return std::move(workload_);
  }

 private:
  void count_entry() {
    if (++entries_ <= kMaxEntries) return;
    throw ShapeError(
        std::format("it has more than {} labels, volumes, mounts and the like", kMaxEntries));
  }

  /// A patch cannot add a field to an item that is null.
  static void require_object(JsonView item) {
    if (!item.is_object()) item.fail("has an entry that is not a map");
  }

  void read_metadata(JsonView metadata) {
    workload_.has_metadata = metadata.present();
    metadata["labels"].for_each_field([&](std::string_view key, JsonView value) {
      count_entry();
      workload_.labels.emplace(key, value.scalar_text());
    });
    metadata["annotations"].for_each_field([&](std::string_view key, JsonView value) {
      count_entry();
      auto text = value.scalar_text();
      workload_.annotation_bytes += key.size() + text.size();
      const bool is_written = key.starts_with(keys::kPrefix) || key == keys::kBackupExcludes;
      workload_.annotations.emplace(key, is_written ? std::move(text) : "");
    });
  }

  static bool is_made_by_apply(JsonView metadata) {
    bool applied =
        metadata["annotations"]["kubectl.kubernetes.io/last-applied-configuration"].present();
    metadata["managedFields"].for_each_item(
        [&](JsonView entry) { applied |= entry["operation"].string() == "Apply"; });
    return applied && !metadata["ownerReferences"].present();
  }

  static bool manifest_has_applied(JsonView metadata) {
    static const std::string field = "f:" + std::string(keys::kApplied);
    bool found = metadata["annotations"]["kubectl.kubernetes.io/last-applied-configuration"]
                     .scalar_text()
                     .contains(keys::kApplied);
    metadata["managedFields"].for_each_item([&](JsonView entry) {
      found |= entry["operation"].string() == "Apply" &&
               entry["fieldsV1"]["f:metadata"]["f:annotations"][field].present();
    });
    return found;
  }

  void read_others_annotations(JsonView annotations) {
    if (workload_.annotations.empty()) return;
    for (const char* key : {"io.kubernetes.cri-o.ShmSize", "shm-size.crio.io"}) {
      if (const auto size = positive_quantity(annotations[key])) workload_.crio_size = size;
    }
    read_gpu_fractions(annotations);
  }

  /// The KAI scheduler and Run:ai give the fraction to the first container, unless one is named.
  void read_gpu_fractions(JsonView annotations) {
    const auto devices = [&] {
      return positive_quantity(annotations["gpu-fraction-num-devices"]).value_or(1);
    };
    constexpr std::string_view kPrefix = "nvidia.com/container.";
    const auto first = workload_.annotations.lower_bound(kPrefix);
    if (first != workload_.annotations.end() && first->first.starts_with(kPrefix)) {
      for (Container& container : workload_.containers) {
        for (const char* bound : {"request", "limit"}) {
          const auto key = std::format("{}{}.gpu-memory.{}", kPrefix, container.name, bound);
          if (workload_.annotation(key) && positive_quantity(annotations[key])) {
            container.gpu_fractions = devices();
            return;
          }
        }
      }
    }
    if (!positive_quantity(annotations["gpu-fraction"]) &&
        !positive_quantity(annotations["gpu-memory"]))
      return;
    const auto name = annotations["gpu-fraction-container-name"].scalar_text();
    const auto holder = std::ranges::find_if(workload_.containers, [&](const Container& container) {
      return name.empty() ? !container.is_init : container.name == name;
    });
    if (holder == workload_.containers.end()) return;
    holder->gpu_fractions = devices();
  }

  void read_placement(JsonView spec) {
    const auto [node_name, selector, affinity, tolerations, gates] =
        spec.pick("nodeName", "nodeSelector", "affinity", "tolerations", "schedulingGates");
    Placement& placement = workload_.placement;
    if (node_name.is_string()) placement.node_name = node_name.string();
    selector.for_each_field([&](std::string_view key, JsonView value) {
      count_entry();
      placement.node_selector.requirements.push_back(
          {std::string(key), LabelRequirement::Operator::kIn, {value.scalar_text()}});
    });
    const auto required =
        affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    required["nodeSelectorTerms"].for_each_item([&](JsonView term) {
      count_entry();
      LabelSelector& read = placement.terms.emplace_back();
      for (const JsonView list : term.pick("matchExpressions", "matchFields")) {
        list.for_each_item([&](JsonView expression) { read_requirement(expression, read); });
      }
    });
    if (!mps::could_serve(workload_)) return;
    tolerations.for_each_item([&](JsonView item) {
      count_entry();
      const auto [key, op, value, effect] = item.pick("key", "operator", "value", "effect");
      const bool is_exact = op.string().empty() || op.string() == "Equal";
      placement.tolerations.push_back({key.scalar_text(),
                                       is_exact ? std::optional(value.scalar_text()) : std::nullopt,
                                       effect.scalar_text()});
    });
    // A controller that lifts a scheduling gate, as Kueue does, may first add any toleration.
    if (gates.item_count() > 0) placement.tolerations.emplace_back();
  }

  void read_requirement(JsonView expression, LabelSelector& term) {
    const auto op = parse_operator(expression["operator"].string());
    if (!op) return;
    count_entry();
    auto& requirement =
        term.requirements.emplace_back(std::string(expression["key"].string()), *op);
    expression["values"].for_each_item([&](JsonView value) {
      count_entry();
      requirement.values.push_back(value.scalar_text());
    });
  }

  void read_containers(JsonView list, bool is_init) {
    std::size_t index = 0;
    list.for_each_item([&](JsonView item) {
      require_object(item);
      if (workload_.containers.size() == kMaxContainers) {
        throw ShapeError(std::format("it has more than {} containers", kMaxContainers));
      }
      Container& container = workload_.containers.emplace_back();
      container.is_init = is_init;
      container.index = index++;
      read_container(item, container);
    });
  }

  void read_container(JsonView item, Container& container) {
    const auto [name, image, resources, mounts, devices, restart_policy, restart_rules] =
        item.pick("name", "image", "resources", "volumeMounts", "volumeDevices", "restartPolicy",
                  "restartPolicyRules");
    container.name = name.scalar_text();
    if (image.is_string()) container.image = image.string();
    read_resources(resources, container);
    read_temp_folder_fields(item, container);
    workload_.may_restart |= restart_rules.item_count() > 0 ||
                             (restart_policy.is_string() && restart_policy.string() != "Never");
    make_room(container.mounts, mounts.item_count());
    mounts.for_each_item([&](JsonView mount) { container.mounts.push_back(read_mount(mount)); });
    devices.for_each_item([&](JsonView device) {
      container.has_device_at_shm |= clean_path(device["devicePath"].string()) == keys::kShmPath;
    });
  }

  void read_resources(JsonView resources, Container& container) {
    const auto [limits, requests, claims] = resources.pick("limits", "requests", "claims");
    container.memory_limit = read_quantity(limits["memory"]);
    container.memory_request = read_quantity(requests["memory"]);
    container.has_storage_limit = limits["ephemeral-storage"].present();
    claims.for_each_item([&](JsonView /*claim*/) { ++container.device_claims; });
    for (const auto& list : {limits, requests}) {
      list.for_each_field([&](std::string_view name, JsonView value) {
        if (!name.contains('/')) return;
        count_entry();
        auto& count = container.extended_resources[std::string(name)];
        count = std::max(count, read_quantity(value).value_or(0));
      });
    }
  }

  Mount read_mount(JsonView item) {
    count_entry();
    const auto [name, path, read_only, propagation] =
        item.pick("name", "mountPath", "readOnly", "mountPropagation");
    Mount mount{.volume = name.scalar_text(),
                .path = clean_path(path.string()),
                .read_only = read_only.boolean(),
                .bidirectional = propagation.string() == "Bidirectional"};
    if (mount.path == keys::kShmPath) mount.verbatim = verbatim(item);
    return mount;
  }

  void read_volume(JsonView item) {
    count_entry();
    require_object(item);
    Volume volume{.name = item["name"].scalar_text()};
    read_temp_folder_fields(item, volume);
    if (const auto empty_dir = item["emptyDir"]; empty_dir.present()) {
      const auto medium = empty_dir["medium"].string();
      if (medium.empty()) volume.kind = VolumeKind::kDiskEmptyDir;
      if (medium == "Memory") {
        volume.kind = VolumeKind::kMemoryEmptyDir;
        volume.size_limit = read_quantity(empty_dir["sizeLimit"]);
        volume.verbatim = verbatim(item);
        if (const auto size = empty_dir["sizeLimit"]; size.present())
          volume.verbatim_size_limit = size.json();
      }
    }
    workload_.volumes.push_back(std::move(volume));
  }

  /// The item's JSON. The total size is bounded, since this text may be sent back in a patch.
  std::string verbatim(JsonView item) {
    constexpr std::size_t kMaxVerbatimBytes = std::size_t{512} * 1024;
    auto text = item.json();
    verbatim_bytes_ += text.size();
    if (verbatim_bytes_ > kMaxVerbatimBytes) item.fail("has entries that are too large");
    return text;
  }

  Workload workload_;
  std::size_t entries_ = 0;
  std::size_t verbatim_bytes_ = 0;
};

}  // namespace

std::expected<Workload, std::string> read_workload(WorkloadKind kind, JsonView metadata,
                                                   JsonView pod_spec) {
  try {
    return Reader().read(kind, metadata, pod_spec);
  } catch (const ShapeError& error) {
    return std::unexpected(error.what());
  }
}

std::expected<Workload, std::string> read_object(WorkloadKind kind, JsonView object) {
  try {
    if (!object.present()) object.fail("is missing");
    const auto spec = object["spec"];
    return read_workload(kind, object["metadata"],
                         kind == WorkloadKind::kNotebook ? spec["template"]["spec"] : spec);
  } catch (const ShapeError& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace shm_injector
