#pragma once

#include <optional>
#include <string_view>

#include "shm_injector/workload.h"

/// Kubeflow copies a Notebook's labels and annotations to its Pods as they were at creation, and
/// only the spec as it is now. So where that copy would mislead us, the spec carries a note: an
/// empty volume that nothing mounts, and whose name says what holds today.
namespace shm_injector {

/// The opt-out that holds for the workload, which on a Notebook's Pod a note overrules.
bool is_opted_out(const Workload& workload);

/// The size request, unless this is a Notebook's Pod and the request is out of date.
std::optional<std::string_view> current_size_request(const Workload& workload);

bool is_notebook_pod(const Workload& workload);

/// The value of `keys::kPodInherits` for a Notebook that was created as it is now.
std::string_view inheritance_of(const Workload& notebook);

/// The name of the note that the notebook's Pod needs, or none.
std::string_view needed_note(const Workload& notebook, std::string_view inheritance);

/// The note in the spec, or null.
const Volume* find_note(const Workload& workload);

}  // namespace shm_injector
