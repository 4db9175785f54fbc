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
#include "tools/report/report.h"

namespace shm_injector {

class DryRunner;

/// Who makes the change: the webhook at admission, or `inject` on the author's behalf.
enum class ChangedBy : std::uint8_t { kWebhook, kAuthor };

struct ManifestOptions {
  ChangedBy changed_by = ChangedBy::kWebhook;
  Policy policy;
  Level level = Level::kTrue;
  std::string default_namespace;  ///< For objects that name none.
  /// If set, dry runs in the cluster decide, and the cluster's settings replace `policy` and
  /// `level`.
  DryRunner* cluster = nullptr;
};

// Three of the reason codes that the tools have beyond the webhook's. See docs/findings.md.
inline constexpr std::string_view kUnresolvedParameter = "unresolved-parameter";
inline constexpr std::string_view kDryRunRefused = "dry-run-refused";
inline constexpr std::string_view kDryRunFailed = "dry-run-failed";

/// What becomes of one pod template. Every text is printable ASCII.
struct WorkloadReport {
  std::size_t line = 1;
  std::string kind;
  std::string namespace_name;
  std::string name;
  std::string pointer;  ///< The JSON pointer of the pod spec within its document.
  /// One of the webhook's reason codes, or one of the tools' own from docs/findings.md.
  std::string_view reason;
  std::string sentence;
  bool changes = false;
  std::optional<Bytes> size;
  std::string main_container;
  std::string matched;  ///< The same as Decision::matched.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::string companions;  ///< What its pods get beside the volume, as `describe_companions` says.

  /// Copies the decision's outcome into this report.
  void take(const Decision& decision);
  /// Adds the table row, the JSON entry, the warnings and the notes, as docs/findings.md describes.
  void add_to(report::Report& result, const std::string& path) const;
};

struct FileReview {
  std::vector<WorkloadReport> workloads;
  std::string_view remark;  ///< What the file is, if it holds data but no Kubernetes object.
  // The fields below matter only for ChangedBy::kAuthor.
  std::string text;  ///< The changed file, in UTF-8. `encoding` is the input's encoding.
  yaml::Encoding encoding = yaml::Encoding::kUtf8;
  bool is_json = false;

  [[nodiscard]] bool changes() const;
};

/// Works out what the webhook would do with the pods of each workload in a file. With
/// ChangedBy::kAuthor, it also makes those changes in the text, with no annotations and a volume
/// named "dshm", so that a second pass changes nothing. An ML workload that cannot be read, or an
/// edit that is not safe, is then an error for the whole file.
std::expected<FileReview, yaml::Error> review_manifests(std::string_view bytes,
                                                        const ManifestOptions& options);

}  // namespace shm_injector
