#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "advice/coverage.h"
#include "advice/recreation.h"

namespace shm_injector::advice {

/// What a person changes in order to give a container another size.
enum class SizeSource : std::uint8_t {
  kAnnotation,  ///< The webhook obeys it, at least once it covers the pod.
  kSizeLimit,   ///< That of the pod's own memory volume.
  kNewVolume,
  kOtherVolume,  ///< One that is no Memory emptyDir, and has to become one.
  kLargerNode,   ///< Neither a sizeLimit nor a memory limit bounds the volume.
  kNode,         ///< Its /dev/shm is the node's.
  kPlacement,    ///< The webhook leaves it alone for as long as it could land on an MPS node.
};

/// The highest memory limit that the namespace allows the container.
struct LimitRangeMax {
  std::string limit_range;
  Bytes most = 0;
  Bytes of_others = 0;  ///< What other containers take of a maximum that is for the whole pod.
};

/// The pod that would replace this one: what it gets, what bounds that, and how it is made. The
/// defaults describe a pod of which nothing is known.
struct NextPod {
  Bytes usual_size = 0;      ///< What the webhook derives for it.
  Bytes requested_size = 0;  ///< What it asks for, or zero if that is a share.
  Bytes offered_size = 0;    ///< What it gets as it is, once the webhook is called for it.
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
  std::string name = "NAME";  ///< That of the pod as it is now.
  std::string volume;         ///< The one at /dev/shm, or empty.
  std::string notebook;       ///< The Kubeflow Notebook that the pod belongs to, or empty.
  /// What JOBLIB_TEMP_FOLDER must be set to before /dev/shm grows past joblib's threshold. It is
  /// empty where that is done, needless or unsafe.
  std::string joblib_folder;
  /// The most that a volume which the user writes should have, if the job shows no need for more.
  std::optional<Bytes> own_volume_max;
  bool may_be_larger = false;  ///< The pod is not known, so any size that we name could shrink it.
  bool may_hide_containers = false;  ///< Its spec is not known, so others may have files there.
  bool asks_by_label = false;        ///< So its platform may not pass annotations on.
  bool is_job = false;
};

/// For a pod that the webhook is called for, and of which only the memory limit is known.
NextPod next_pod_under(std::optional<Bytes> memory_limit, const Rules& rules = {},
                       const cluster::LimitRanges& ranges = {},
                       const std::string& namespace_name = "");

/// `container` must be one of the pod's.
NextPod next_pod_of(const Pod& pod, const Container& container, const Webhooks& webhooks,
                    const Kubectl& kubectl);

/// The pod as its owner would make it again, which undoes a resize in place.
Workload successor_of(const Pod& pod, const cluster::Snapshot& snapshot);

/// Whether the container's /dev/shm comes from the node, a device plugin or a sandbox, at a size
/// that no spec shows.
bool has_shm_of_node(const Workload& workload, const Container& container, const Rules& rules);

/// Whether the pod asked for more than it got, and the memory limit does not explain that. It tells
/// a user who may not read the configuration what `size.max` is.
bool is_held_at_maximum(const Pod& pod, const Container& container);

}  // namespace shm_injector::advice
