#include "advice/remedy.h"

#include <utility>

namespace shm_injector::advice {

std::string_view code_of(Remedy remedy) {
  switch (remedy) {
    case Remedy::kEnlarge: return "enlarge";
    case Remedy::kRaiseOpenFiles: return "raise-open-files";
    case Remedy::kUpgradePytorch: return "upgrade-pytorch";
    case Remedy::kMakeWritable: return "make-writable";
    case Remedy::kRemoveLeftovers: return "remove-leftovers";
    case Remedy::kRaiseMemory: return "raise-memory";
    case Remedy::kAlignSize: return "align-size";
    case Remedy::kRaiseMaximum: return "raise-maximum";
    case Remedy::kRecreatePod: return "recreate-pod";
    case Remedy::kMoveJoblibFolder: return "move-joblib-folder";
    case Remedy::kAvoidHugePages: return "avoid-huge-pages";
    case Remedy::kKeepOneVolume: return "keep-one-volume";
    case Remedy::kClearAtStart: return "clear-at-start";
    case Remedy::kRaiseLimitRange: return "raise-limit-range";
  }
  std::unreachable();
}

}  // namespace shm_injector::advice
