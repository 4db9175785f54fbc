#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "advice/step.h"

namespace shm_injector::doctor {

/// What a symptom says about the size of /dev/shm. The verdict is the first of these kinds that any
/// symptom has.
enum class Kind : std::uint8_t {
  kTooSmall,
  kNotSize,   ///< Shared memory failed, and more of it would not help.
  kShmOrOom,  ///< A process died, of a full /dev/shm or by the OOM killer.
  kNote,      ///< Worth knowing, but no sign of trouble with shared memory.
};

/// In the order of Kind.
inline constexpr std::array kKindCodes = {"too-small", "not-size", "shm-or-oom", "note"};

enum class Platform : std::uint8_t {
  kKubernetes,
  kKubeflow,
  kOpenShift,
  kDocker,
  kCompose,
  kSageMakerLocal,
  kApptainer,
  kManaged,
  kHost,
};

using advice::kEnlarge;
using advice::kRaiseMemory;
using advice::kRemoveLeftovers;
using advice::Remedy;

inline constexpr Remedy kRaiseOpenFiles{"raise-open-files"};
inline constexpr Remedy kUpgradePytorch{"upgrade-pytorch",
                                        "Upgrade PyTorch, if it is older than 1.10.1."};
inline constexpr Remedy kMakeWritable{
    "make-writable",
    "Mount a tmpfs at /dev/shm for reading and writing, with mode 1777. In a pod, that is an "
    "emptyDir with medium: Memory whose mount is not readOnly."};
inline constexpr Remedy kMoveJoblibFolder{
    "move-joblib-folder",
    "Set JOBLIB_TEMP_FOLDER to a folder on a disk with room for the job's arrays. They then need "
    "no space in /dev/shm:",
    "export JOBLIB_TEMP_FOLDER=/tmp"};
inline constexpr Remedy kAvoidHugePages{
    "avoid-huge-pages",
    "Set huge_pages = off, for initdb too: it reads postgresql.conf.sample, and from PostgreSQL 16 "
    "takes -c huge_pages=off. Or give the container a hugepages-2Mi limit above shared_buffers."};
inline constexpr Remedy kAlignSize{
    "align-size",
    "If the volume is mounted at /dev/shm, give it medium: Memory and a sizeLimit in Mi or Gi. "
    "Filling it then gives an error, and the pod stays."};

/// One thing that a log, a container or a pod's spec shows, with what cures it.
struct Symptom {
  std::string_view code;  ///< A stable code, which docs/troubleshooting.md explains.
  Kind kind = Kind::kNote;
  std::string cause;
  std::vector<Remedy> remedies;

  // For a message in a log: where it first appears, how it reads there, and how often it appears.
  std::size_t line = 0;
  std::string excerpt;
  std::size_t count = 0;
  std::string_view source;  ///< "current" or "previous", for a log that doctor fetched from a pod.
};

}  // namespace shm_injector::doctor
