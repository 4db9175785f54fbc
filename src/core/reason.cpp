#include "shm_injector/reason.h"

#include <utility>

namespace shm_injector {

std::string_view reason_code(Reason reason) {
  switch (reason) {
    case Reason::kAdded: return "added";
    case Reason::kCapped: return "capped";
    case Reason::kResized: return "resized";
    case Reason::kMounted: return "mounted";
    case Reason::kRestored: return "restored";
    case Reason::kTakenBack: return "taken-back";
    case Reason::kLeftToPod: return "left-to-pod";
    case Reason::kUpToDate: return "up-to-date";
    case Reason::kNotebookRunning: return "notebook-running";
    case Reason::kNotMl: return "not-ml";
    case Reason::kOptedOut: return "opted-out";
    case Reason::kHostIpc: return "host-ipc";
    case Reason::kWindows: return "windows";
    case Reason::kMirrorPod: return "mirror-pod";
    case Reason::kMps: return "mps";
    case Reason::kSignedPolicy: return "signed-policy";
    case Reason::kPrebuiltWorkload: return "prebuilt-workload";
    case Reason::kDeviceAtShm: return "device-at-shm";
    case Reason::kDevPropagation: return "dev-propagation";
    case Reason::kTooSmall: return "too-small";
    case Reason::kAuthorSized: return "author-sized";
    case Reason::kUncappedNoLimit: return "uncapped-no-limit";
    case Reason::kUncappedShared: return "uncapped-shared";
    case Reason::kUncappedNoRestart: return "uncapped-no-restart";
    case Reason::kUncappedKept: return "uncapped-kept";
    case Reason::kOtherVolume: return "other-volume";
    case Reason::kNoContainers: return "no-containers";
    case Reason::kUnreadable: return "unreadable";
    case Reason::kUnsupportedRequest: return "unsupported-request";
    case Reason::kExcludedResource: return "excluded-resource";
    case Reason::kExcludedRuntimeClass: return "excluded-runtime-class";
    case Reason::kResizeFits: return "resize-fits";
    case Reason::kResizeTooLow: return "resize-too-low";
  }
  std::unreachable();
}

}  // namespace shm_injector
