#pragma once

#include "formats/config/setting.h"
#include "shm_injector/label_selector.h"

namespace shm_injector {

/// Returns `key` if Kubernetes accepts it as a label key, and throws otherwise. Annotation keys
/// have the same form.
std::string checked_key(const Setting& where, const std::string& key,
                        std::string_view kind = "a label");

/// Reads matchLabels and matchExpressions by Kubernetes' rules, but refuses an empty selector:
/// that would match every pod, which `match.all` says more plainly.
LabelSelector read_selector(const Setting& setting);

}  // namespace shm_injector
