// Generated from charts/shm-injector/settings.yaml by "make manifests". Do not edit.
// clang-format off
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shm_injector/label_selector.h"
#include "shm_injector/platforms.h"
#include "shm_injector/quantity.h"

namespace shm_injector {

enum class Mode : std::uint8_t { kApply, kReport };
enum class Existing : std::uint8_t { kCap, kKeep, kRaise };

struct SizeRules {
  /// size.percent: The share of the main container's memory limit that `/dev/shm` gets.
  Percent percent = Percent(50);
  /// size.fallback: The least that a container with no memory limit gets. It gets more if
  /// `size.perAccelerator`, or `size.percent` of its memory request, comes to more.
  Bytes without_limit = 2 * kGi;
  /// size.perAccelerator: What a container with no memory limit gets for each of its accelerators.
  Bytes per_accelerator = 8 * kGi;
  /// size.min: The least that the webhook chooses by itself, as far as the memory limit allows. It
  /// does not raise a size that a pod asks for.
  std::optional<Bytes> min;
  /// size.max: The most that the webhook chooses, or that a pod can ask for. It must be at least
  /// `size.min`, and does not lower the cap that `existing: cap` sets.
  std::optional<Bytes> max;
};

struct MatchRules {
  /// match.presets: The platforms whose workloads count as ML at every level. At `auto`, every ML
  /// platform counts whatever this says.
  std::vector<std::string> presets = {"kubeflow-notebooks", "kubeflow-training", "kubeflow-pipelines", "kserve", "jupyterhub", "flyte"};
  /// match.selectors: A pod that matches any one of these selectors counts as ML, at every level.
  std::vector<LabelSelector> selectors;
  /// match.images: A pod with one of these images counts as ML, at every level.
  std::vector<std::string> images;
  /// match.accelerators: A pod that asks for an accelerator counts as ML, even at the level `true`.
  bool accelerators = false;
  /// match.auto: Every opted-in namespace is at least at the level `auto`.
  bool automatic = false;
  /// match.all: Every opted-in namespace is at the level `all`, so every pod there counts as ML.
  bool all = false;
};

struct ExcludeRules {
  /// exclude.resources: A pod is left alone if any of its containers asks for one of these extended
  /// resources.
  std::vector<std::string> resources;
  /// exclude.runtimeClasses: A pod is left alone if its `runtimeClassName` matches one of these.
  std::vector<std::string> runtime_classes = {"*gvisor*", "*runsc*"};
};

/// The settings in force in one namespace. Default-constructed, they are the product's defaults.
struct Rules {
  /// mode: In `report` the webhook only says what it would do, in a warning, the log and the
  /// metrics. It still puts back what a running Notebook already had.
  Mode mode = Mode::kApply;
  SizeRules size;
  /// existing: What to do with a Memory `emptyDir` that is already at `/dev/shm`. `cap` gives one
  /// that has no `sizeLimit` a size just under the memory limit, and `keep` leaves it alone.
  /// `raise` caps too, and raises a hard-coded size to the one that the webhook would derive.
  Existing existing = Existing::kCap;
  MatchRules match;
  ExcludeRules exclude;
  /// joblibTempFolder: Whether to keep joblib on disk, by `JOBLIB_TEMP_FOLDER` or else by a size of
  /// 1907Mi.
  bool joblib_temp_folder = true;
  /// injectedAnnotations: Annotations for each Pod that has the webhook's volume, which replace
  /// none of its own. Keys under `shm-injector.io/` are not allowed, and nor are the few whose
  /// values Kubernetes checks.
  StringMap injected_annotations;
  /// helperContainers: The names of sidecars and other helpers. The size never follows the memory
  /// limit of such a container, unless the pod has no others.
  std::vector<std::string> helper_containers = default_helper_containers();
  /// acceleratorResources: The names of the resources, such as `nvidia.com/gpu`, whose quantity is
  /// a number of accelerators.
  std::vector<std::string> accelerator_resources = default_accelerator_resources();
};

}  // namespace shm_injector
