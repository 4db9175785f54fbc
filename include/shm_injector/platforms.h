#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/workload.h"

/// What we know of ML platforms, accelerators and images. All of it is read from
/// charts/shm-injector/platforms.json, which CONTRIBUTING.md describes. A few platforms also need
/// code: tools/manifests/pod_templates.cpp knows the shapes of KServe's and Argo's objects, and
/// cluster/stated_need.cpp knows the arguments of vLLM and Ray.
namespace shm_injector {

/// Kinds of object from which a platform's controller makes pods.
struct PlatformKinds {
  std::string group;
  std::vector<std::string> kinds;
  std::string except_versions;  ///< A glob for API versions whose controller used other labels.
  std::string except_under;     ///< A field whose pod template does not get the labels.
  /// The labels that the controller adds. "{item}" stands for the name of the enclosing list item.
  StringMap adds;
  /// For a kind with no pod template: JSON pointers to the maps whose labels reach the pods.
  std::vector<std::string> pod_metadata;
  std::string keys_go;  ///< Where our label and annotations belong, in words.
  /// The labels and annotations of the object itself are known not to reach the pods.
  bool ignores_own_metadata = false;
};

/// A /dev/shm that the platform mounts itself.
struct PlatformShm {
  std::string volume;   ///< The volume's name, if that is known.
  bool always = false;  ///< Whether every pod with no mount at /dev/shm gets the volume.
  /// Whether the platform stays well inside a volume that is as large as the memory limit.
  bool safe_at_limit = false;
};

/// A platform's workloads, known by the labels that its controller puts on their Pods.
struct Preset {
  std::string_view name;
  bool matches_notebooks = false;
  std::vector<LabelSelector> selectors;  ///< A pod needs to match only one of these.
  std::string title;
  bool applies_at_auto = true;  ///< If false, it applies only where `match.presets` names it.
  std::vector<PlatformKinds> kinds;
  /// Globs for the helper containers of this platform's pods. The JSON has two keys for them:
  /// `ownHelpers` holds only in those pods, and `helpers` also joins the default for every pod.
  std::vector<std::string> helpers;
  PlatformShm shm;
  /// Words for advice: how a user of the platform gets new pods, and where the user edits their
  /// spec. Both are empty if the pods belong to ordinary Deployments and the like.
  std::string recreate;
  std::string edit;
  /// Maps a selector's first label key to a container that a pod must also have in order to match.
  StringMap needs_container;
  /// Copies of this preset with their own `recreate` and `edit`. Each applies to the platform's
  /// pods that its selectors match.
  std::vector<Preset> variants;
};

/// Every known platform. One that runs on top of another comes first, as Metaflow does before Argo.
const std::vector<Preset>& known_presets();
std::vector<std::string> known_preset_names();

/// The platforms whose labels the workload has, in the order of `known_presets`, whether or not the
/// rules turn them on. A variant that matches is returned in place of its platform.
std::vector<const Preset*> platforms_of(const Workload& workload);

/// The platform that mounted this volume at /dev/shm, or null.
const Preset* supplier_of(const Workload& workload, const Volume& volume);

// The defaults of the settings helperContainers and acceleratorResources.
const std::vector<std::string>& default_helper_containers();
const std::vector<std::string>& default_accelerator_resources();

/// Whether the resource counts an accelerator's memory or cores, rather than whole devices.
bool is_accelerator_share(std::string_view resource);

/// If this is a well-known ML image, the entry of the list that it matches.
std::optional<std::string_view> find_known_image(std::string_view image);

/// Whether a glob matches the image's repository, or what follows any slash in that. So the tag,
/// the digest and a mirror's prefix do not affect the match.
bool image_matches(std::string_view pattern, std::string_view image);

}  // namespace shm_injector
