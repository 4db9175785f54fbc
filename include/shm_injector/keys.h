#pragma once

#include <array>
#include <string_view>

/// Our labels, annotations and names. Kubeflow does not copy an annotation from a Notebook to its
/// Pod if the key contains "notebook" or "kubectl".
namespace shm_injector::keys {

inline constexpr std::string_view kPrefix = "shm-injector.io/";
inline constexpr std::string_view kEnabled = "shm-injector.io/enabled";
inline constexpr std::string_view kWorkload = "shm-injector.io/workload";
inline constexpr std::string_view kSize = "shm-injector.io/size";
inline constexpr std::string_view kInject = "shm-injector.io/inject";
inline constexpr std::string_view kApplied = "shm-injector.io/applied";
inline constexpr std::string_view kReason = "shm-injector.io/reason";
/// Marks a Notebook whose sizeLimit we replaced, and whose manifest may therefore hold another
/// size. The value is the size to apply at the next stop, or else "unknown".
inline constexpr std::string_view kManifestSize = "shm-injector.io/manifest-size";
/// Records whether a Notebook was created with our opt-out or size key, since Kubeflow goes on
/// giving its Pods the keys that it had at creation.
inline constexpr std::string_view kPodInherits = "shm-injector.io/notebook-pod-inherits";
/// Written by the chart's fallback policy, on a pod that it patched in the webhook's place.
inline constexpr std::string_view kByFallbackPolicy = "shm-injector.io/fallback";
/// The volumes that Velero's file-system backup skips, separated by commas with no spaces.
inline constexpr std::string_view kBackupExcludes = "backup.velero.io/backup-volumes-excludes";

/// Each of the webhook's warnings starts with this prefix.
inline constexpr std::string_view kWarningPrefix = "shm-injector: ";

inline constexpr std::string_view kVolumeName = "shm-injector";
inline constexpr std::string_view kShmPath = "/dev/shm";

}  // namespace shm_injector::keys

/// The environment variables that decide where joblib keeps its memory maps.
namespace shm_injector::variables {

inline constexpr std::string_view kJoblibFolder = "JOBLIB_TEMP_FOLDER";
/// Python tries these variables in this order to find its temporary folder.
inline constexpr std::array<std::string_view, 3> kTempFolders = {"TMPDIR", "TEMP", "TMP"};

}  // namespace shm_injector::variables

/// What Kubeflow's controllers write.
namespace shm_injector::kubeflow {

/// The label on a Pod that names the Notebook that it belongs to.
inline constexpr std::string_view kNotebookName = "notebook-name";
/// The annotation of a stopped Notebook, whatever its value.
inline constexpr std::string_view kStopped = "kubeflow-resource-stopped";

}  // namespace shm_injector::kubeflow
