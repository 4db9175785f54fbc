#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "advice/assessment.h"
#include "advice/reach.h"
#include "advice/renewal.h"

namespace shm_injector::advice {

/// What a person changes in order to give a container another size.
enum class Lever : std::uint8_t {
  kAnnotation,  ///< The webhook obeys it, at least once `Prospect::reach` has been seen to.
  kSizeLimit,   ///< That of the pod's own memory volume.
  kNewVolume,
  kOtherVolume,  ///< One that is no Memory emptyDir, and has to become one.
  kLargerNode,   ///< Neither a sizeLimit nor a memory limit bounds the volume.
  kNode,         ///< Its /dev/shm is the node's.
  kPlacement,    ///< The webhook leaves it alone for as long as it could land on an MPS node.
};

/// All that advice needs to know of a container's successor. The defaults describe a pod of which
/// nothing is known.
struct Prospect {
  Outlook outlook;
  Lever lever = Lever::kAnnotation;
  Reach reach;
  Renewal renewal;
  Bytes offered_size = 0;  ///< What a new pod gets as it is, once the webhook is called for it.
  std::string volume;      ///< The one at /dev/shm, or empty.
  std::string notebook;    ///< The Kubeflow Notebook that the pod belongs to, or empty.
  std::string namespace_name = "NAMESPACE";
  std::string kubectl = "kubectl";  ///< How a command begins.
  std::string ratio_bound_by;       ///< A LimitRange that ties the request to the limit, or empty.
  /// What JOBLIB_TEMP_FOLDER must be set to before /dev/shm grows past joblib's threshold. It is
  /// empty where that is done, needless or unsafe.
  std::string joblib_folder;
  /// The most that a volume which the user writes should have, if the job shows no need for more.
  std::optional<Bytes> own_volume_max;
  bool may_be_larger = false;  ///< The pod is not known, so any size that we name could shrink it.
  bool size_max_is_known = true;
  bool is_job = false;

  /// Takes in the namespace's LimitRanges. `of_others` is the limits of the pod's other containers.
  void take(const cluster::LimitRanges& ranges, Bytes of_others = 0);
};

/// The pod as its owner would make it again, which undoes a resize in place.
Workload successor_of(const Pod& pod, const cluster::Snapshot& snapshot);

/// Whether the container's /dev/shm comes from the node, a device plugin or a sandbox, at a size
/// that no spec shows.
bool has_shm_of_node(const Workload& workload, const Container& container, const Rules& rules);

/// Whether the pod asked for more than it got, and the memory limit does not explain that. It tells
/// a user who may not read the configuration what `size.max` is.
bool is_held_at_maximum(const Pod& pod, const Container& container);

/// The size that the rules derive for a container of which only the limit is known.
Bytes usual_size_under(std::optional<Bytes> memory_limit, const Rules& rules = {});

/// `container` must be one of the pod's.
Prospect prospect_of(const Pod& pod, const Container& container, const Webhooks& webhooks,
                     const std::string& kubectl);

}  // namespace shm_injector::advice
