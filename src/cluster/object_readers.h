#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "formats/json/json_view.h"

/// Each takes from one object of the API what a Snapshot keeps of it, or throws ShapeError.
namespace shm_injector::cluster {

/// A name or a time, made printable.
std::string name_in(JsonView value);
std::string namespace_in(JsonView metadata);
std::optional<std::chrono::sys_seconds> time_in(JsonView value);

/// A container that has run this long counts as settled. The kubelet forgets its crashes then too.
inline constexpr std::chrono::minutes kTimeToSettle{10};

/// Whether it has neither finished nor is being deleted.
bool is_live(JsonView pod);
Health read_health(JsonView pod);
/// From one item of the pod's `containerStatuses`.
History read_history(JsonView pod, JsonView status);
LimitRange read_limit_range(JsonView object);
Pod read_pod(JsonView object);
Pod read_pod(std::string_view json);
Namespace read_namespace(JsonView metadata);

/// Nothing if the MutatingWebhookConfiguration is not ours.
std::optional<Registration> read_registration(JsonView object);

/// For one of `kTemplateHolders`.
void read_template_holder(const TemplateHolder& type, JsonView object, Snapshot& snapshot);

}  // namespace shm_injector::cluster
