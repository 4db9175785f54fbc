#pragma once

#include <string_view>

#include "tools/manifests/manifests.h"

namespace shm_injector {

inline std::vector<WorkloadReport> explained(std::string_view text,
                                             const ManifestOptions& options) {
  return review_manifests(text, options).value().workloads;
}

inline auto inject_manifests(std::string_view text, ManifestOptions options) {
  options.changed_by = ChangedBy::kAuthor;
  return review_manifests(text, options);
}

}  // namespace shm_injector
