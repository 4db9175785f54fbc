#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "advice/coverage.h"
#include "advice/recreation.h"

namespace shm_injector::advice {

/// What a person changes in order to give a container another size.
enum class SizeSource : std::uint8_t {
  kAnnotation,  ///< The size annotation, which the webhook obeys once it covers the pod.
  kSizeLimit,   ///< The sizeLimit of the pod's own memory volume.
  kNewVolume,
  kOtherVolume,  ///< The volume at /dev/shm is not a Memory emptyDir, and has to become one.
  kLargerNode,   ///< Neither a sizeLimit nor a memory limit bounds the volume.
  kNode,         ///< The container's /dev/shm comes from the node.
  kPlacement,    ///< The webhook leaves the pod alone while it could land on an MPS node.
};

/// The highest memory limit that the namespace allows the container.
struct LimitRangeMax {
  std::string limit_range;
  Bytes most = 0;
  Bytes of_others = 0;  ///< The part of a pod-wide maximum that the other containers take.
};

/// The pod that would replace this one: the size that it gets, the bounds on that size, and how to
/// create it. The defaults describe a pod of which nothing is known.
struct NextPod {
  Bytes usual_size = 0;  ///< The size that the webhook derives, with no request and no size.max.
  /// The size that the pod asks for, or zero if it asks for a percentage.
  Bytes requested_size = 0;
  Bytes offered_size = 0;  ///< The size that the pod gets with no edit, once the webhook covers it.
  std::optional<Bytes> size_max;
  bool size_max_is_known = true;
  std::optional<LimitRangeMax> cap;
  std::string ratio_bound_by;  ///< A LimitRange that ties the request to the limit, or empty.
  /// Set after a resize in place: the limit in the owner's template, or zero if that is unknown.
  std::optional<Bytes> template_limit;

  SizeSource size_source = SizeSource::kAnnotation;
  Coverage coverage;
  Recreation recreation;
  Kubectl kubectl;
  std::string namespace_name = "NAMESPACE";
  std::string name = "NAME";  ///< The name of the current pod.
  std::string volume;         ///< The name of the volume at /dev/shm, or empty.
  std::string notebook;       ///< The Kubeflow Notebook that the pod belongs to, or empty.
  /// The value that JOBLIB_TEMP_FOLDER needs before /dev/shm grows past joblib's threshold. It is
  /// empty if the variable is set already, or if setting it is needless or unsafe.
  std::string joblib_folder;
  /// The largest size to suggest for a volume that the user adds, unless the job shows a need for
  /// more.
  std::optional<Bytes> own_volume_max;
  /// The pod is not known, so its /dev/shm may be larger than any size that we would name.
  bool may_be_larger = false;
  /// The pod's spec is not known, so other containers may have files in /dev/shm.
  bool may_hide_containers = false;
  /// The pod asks by a label, so its platform may not pass annotations on.
  bool asks_by_label = false;
  bool is_job = false;
};

/// The next pod when only its memory limit is known. The webhook is assumed to be called for it.
NextPod next_pod_under(std::optional<Bytes> memory_limit, const Rules& rules = {},
                       const cluster::LimitRanges& ranges = {},
                       const std::string& namespace_name = "");

/// `container` must refer to an element of `pod.workload.containers`.
NextPod next_pod_of(const Pod& pod, const Container& container, const Webhooks& webhooks,
                    const Kubectl& kubectl);

/// The pod as its owner would make it again, which undoes a resize in place.
Workload successor_of(const Pod& pod, const cluster::Snapshot& snapshot);

/// Whether the container's /dev/shm comes from the node, a device plugin or a sandbox, at a size
/// that no spec shows.
bool has_shm_of_node(const Workload& workload, const Container& container, const Rules& rules);

/// Whether the pod asked for more than it got, and the memory limit does not explain that. Its size
/// then reveals `size.max` to a user who may not read the configuration.
bool is_held_at_maximum(const Pod& pod, const Container& container);

}  // namespace shm_injector::advice
