#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "formats/json/json_view.h"

/// Each reader extracts what a Snapshot keeps of one API object, or throws ShapeError.
namespace shm_injector::cluster {

/// A name or a time, made printable.
std::string name_in(JsonView value);
std::string namespace_in(JsonView metadata);
std::optional<std::chrono::sys_seconds> time_in(JsonView value);

/// A container that has run this long counts as settled. The kubelet resets its back-off then too.
inline constexpr std::chrono::minutes kTimeToSettle{10};

/// Whether the pod is neither finished nor being deleted.
bool is_live(JsonView pod);
Health read_health(JsonView pod);
/// `status` is one item of the pod's `containerStatuses` or `initContainerStatuses`.
History read_history(JsonView pod, JsonView status);
LimitRange read_limit_range(JsonView object);
Pod read_pod(JsonView object);
Pod read_pod(std::string_view json);
Namespace read_namespace(JsonView metadata);

/// Returns nullopt if the MutatingWebhookConfiguration is not ours.
std::optional<Registration> read_registration(JsonView object);

/// Adds an object's rollout and misplaced keys to the snapshot. `type` is from `kTemplateHolders`.
void read_template_holder(const TemplateHolder& type, JsonView object, Snapshot& snapshot);

}  // namespace shm_injector::cluster
