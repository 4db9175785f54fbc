#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/workload.h"

/// What we know of ML platforms, accelerators and images. All of it is read from
/// charts/shm-injector/platforms.json, which CONTRIBUTING.md describes.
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
  std::string volume;          ///< Its name, if that is known.
  bool always = false;         ///< Whether it does so in every pod that has no mount there.
  bool safe_at_limit = false;  ///< Whether the platform stays well inside a volume of that size.
};

/// A platform's workloads, known by the labels that its controller puts on their Pods.
struct Preset {
  /// The lowest level at which it applies without being named in `match.presets`.
  enum class From : std::uint8_t { kTrue, kAuto, kNamedOnly };

  std::string_view name;
  bool matches_notebooks = false;
  std::vector<LabelSelector> selectors;  ///< Any one is enough.
  std::string title;
  From from = From::kTrue;
  std::vector<PlatformKinds> kinds;
  std::vector<std::string> helpers;  ///< Globs for the helper containers of this platform's pods.
  PlatformShm shm;
  /// How its user gets new pods, and where the user changes their spec. Both are empty if its pods
  /// belong to ordinary Deployments and the like.
  std::string recreate;
  std::string edit;
  /// By a selector's first label, the container that a pod must also have for that selector.
  StringMap needs_container;
  /// Copies with their own `recreate` and `edit`, for those of its pods that their selectors match.
  std::vector<Preset> variants;
};

/// Every known platform. One that runs on top of another comes first, as Metaflow does before Argo.
const std::vector<Preset>& known_presets();
std::vector<std::string> known_preset_names();

/// The platforms whose labels the workload has, in that order, whatever the rules say of them.
/// A variant that matches stands in for its platform.
std::vector<const Preset*> platforms_of(const Workload& workload);

/// The platform that mounted this volume at /dev/shm, or null.
const Preset* supplier_of(const Workload& workload, const Volume& volume);

// The defaults of two settings.
const std::vector<std::string>& default_helper_containers();
const std::vector<std::string>& default_accelerator_resources();

/// Whether the resource counts an accelerator's memory or cores, and so not devices.
bool is_accelerator_share(std::string_view resource);

/// If this is a well-known ML image, the entry of the list that it matches.
std::optional<std::string_view> find_known_image(std::string_view image);

/// Whether a glob matches the image's repository, or what follows any slash in that. The tag and
/// the digest play no part, so neither they nor a mirror's prefix stand in the way.
bool image_matches(std::string_view pattern, std::string_view image);

}  // namespace shm_injector
