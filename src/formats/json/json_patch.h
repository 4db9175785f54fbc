#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "shm_injector/decision.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// The step that a JSON pointer takes into `key`: a slash, and then the escaped key.
std::string pointer_step(std::string_view key);

/// JSON pointers to a workload's metadata and to its pod spec, within its document.
struct WorkloadPointers {
  std::string metadata;
  std::string pod_spec;

  /// The pointers for a document that is a whole Pod or Notebook.
  static WorkloadPointers of(WorkloadKind kind);
};

/// The RFC 6902 patch that makes `changes` to the document that `workload` was read from. An
/// "add" replaces a map's field if it is there, and only a Notebook gets a "remove". A patch that
/// does not apply fails the user's request whatever the failurePolicy, so a missing list or map is
/// added whole.
std::string json_patch_text(const Workload& workload, const Changes& changes,
                            const WorkloadPointers& pointers);

/// The same patch, as parsed JSON.
nlohmann::json json_patch(const Workload& workload, const Changes& changes,
                          const WorkloadPointers& pointers);

}  // namespace shm_injector
