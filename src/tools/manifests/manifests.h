#pragma once

#include <cstddef>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/yaml/yaml_reader.h"
#include "shm_injector/decision.h"
#include "shm_injector/policy.h"

namespace shm_injector {

class DryRunner;

struct ManifestOptions {
  Policy policy;
  Level level = Level::kTrue;
  std::string default_namespace;  ///< For objects that name none.
  std::string auto_flag;  ///< How the user asks for the level auto, for a note that says so.
  /// If set, the cluster judges, and its policy and levels take the place of those above.
  DryRunner* cluster = nullptr;
};

/// What becomes of one pod template. Every text is printable ASCII.
struct WorkloadReport {
  std::size_t line = 1;
  std::string kind;
  std::string namespace_name;
  std::string name;
  std::string pointer;  ///< The JSON pointer of the pod spec within its document.
  /// One of the webhook's codes, or one of those that docs/manifests.md adds.
  std::string_view reason;
  std::string sentence;
  bool changes = false;
  std::optional<Bytes> size;
  std::string main_container;
  std::string matched;  ///< As in Decision.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::string companions;  ///< What its pods get beside the volume, as `describe_companions` says.

  /// Sets all that the decision tells.
  void take(const Decision& decision);
  /// Whether the pod may need a change that could not be worked out.
  [[nodiscard]] bool could_not_tell() const;
};

/// What the webhook would do with the pods of each workload in a file.
std::expected<std::vector<WorkloadReport>, yaml::Error> explain_manifests(
    std::string_view bytes, const ManifestOptions& options);

struct Injection {
  std::string text;  ///< In UTF-8; `encoding` is the input's.
  yaml::Encoding encoding = yaml::Encoding::kUtf8;
  bool is_json = false;
  std::vector<WorkloadReport> workloads;

  [[nodiscard]] bool changes() const;
};

/// Makes the webhook's changes in the file's text, as an author would: with no annotations, and a
/// volume named "dshm". Injecting the result changes nothing. An ML workload that cannot be read,
/// or an edit that is not safe, is an error for the whole file.
std::expected<Injection, yaml::Error> inject_manifests(std::string_view bytes,
                                                       const ManifestOptions& options);

}  // namespace shm_injector
