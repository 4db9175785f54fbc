#pragma once

#include <cstdint>
#include <string_view>

namespace shm_injector {

/// Why a workload was changed or left alone. docs/behaviour.md explains each.
enum class Reason : std::uint8_t {
  kAdded,
  kCapped,
  kResized,
  kMounted,
  kRestored,
  kTakenBack,
  kLeftToPod,
  kUpToDate,
  kNotebookRunning,
  kNotMl,
  kOptedOut,
  kHostIpc,
  kWindows,
  kMirrorPod,
  kMps,
  kSignedPolicy,
  kPrebuiltWorkload,
  kDeviceAtShm,
  kDevPropagation,
  kTooSmall,
  kAuthorSized,
  kUncappedNoLimit,
  kUncappedShared,
  kUncappedNoRestart,
  kUncappedKept,
  kOtherVolume,
  kNoContainers,
  kUnreadable,
  kUnsupportedRequest,
  kExcludedResource,
  kExcludedRuntimeClass,
  kResizeFits,
  kResizeTooLow,
};

/// The stable code that logs, metrics and JSON output use, such as "opted-out".
std::string_view reason_code(Reason reason);

}  // namespace shm_injector
