#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/snapshot.h"
#include "formats/json/json_view.h"

/// Each takes from one object of the API what a Snapshot keeps of it, or throws ShapeError.
namespace shm_injector::cluster {

inline constexpr std::string_view kInstanceLabel = "app.kubernetes.io/instance";

/// A name or a time, made printable.
std::string name_in(JsonView value);
std::string namespace_in(JsonView metadata);

Health read_health(JsonView pod);
Pod read_pod(JsonView object);
Namespace read_namespace(JsonView metadata);

/// Nothing if the MutatingWebhookConfiguration is not ours.
std::optional<Registration> read_registration(JsonView object);

/// For one of `kTemplateHolders`.
void read_template_holder(const TemplateHolder& type, JsonView object, Snapshot& snapshot);

}  // namespace shm_injector::cluster
