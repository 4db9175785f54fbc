#pragma once

#include <optional>
#include <string_view>

#include "shm_injector/workload.h"

/// Kubeflow gives a Notebook's Pods the current spec, but the labels and annotations that the
/// Notebook had at its creation. Where those old keys would mislead us, we put a note in the spec.
/// A note is an empty volume that nothing mounts, and its name says whether injection is on or off.
namespace shm_injector {

/// Whether the workload has opted out. On a Notebook's Pod, a note overrules the opt-out key.
bool is_opted_out(const Workload& workload);

/// The size request, unless this is a Notebook's Pod and the request is out of date.
std::optional<std::string_view> current_size_request(const Workload& workload);

bool is_notebook_pod(const Workload& workload);

/// The value of `keys::kPodInherits` for a Notebook that is created with these labels and
/// annotations.
std::string_view inheritance_of(const Workload& notebook);

/// The name of the note that the notebook's Pod needs, or an empty string.
std::string_view needed_note(const Workload& notebook, std::string_view inheritance);

/// The note in the spec, or null.
const Volume* find_note(const Workload& workload);

}  // namespace shm_injector
