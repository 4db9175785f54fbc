#include "tools/doctor/known_messages.h"

#include <initializer_list>
#include <utility>

namespace shm_injector::doctor {
namespace {

using enum Kind;
using enum Remedy;

const Finding kWorkerBusError{
    "pytorch-bus-error",
    kTooSmall,
    "A DataLoader worker touched shared memory that /dev/shm had no room for. If /dev/shm is large "
    "and stays nearly empty, suspect a memory-mapped data file instead.",
    {kEnlarge}};
const Finding kPytorchNoSpace{
    "pytorch-no-space", kTooSmall, "PyTorch found no room in /dev/shm for a tensor.", {kEnlarge}};
const Finding kNcclNoSpace{
    "nccl-no-space", kTooSmall, "NCCL found no room in /dev/shm for its buffers.", {kEnlarge}};
const Finding kTritonNoSpace{"triton-no-space",
                             kTooSmall,
                             "Triton's Python backend found no room in /dev/shm for its pool.",
                             {kEnlarge}};
const Finding kRayNoSpace{
    "ray-no-space", kTooSmall, "Ray's object store does not fit in /dev/shm.", {kEnlarge}};
const Finding kVllmNoSpace{
    "vllm-no-space", kTooSmall, "vLLM found no room in /dev/shm for its buffers.", {kEnlarge}};
const Finding kPaddleBusError{
    "paddle-bus-error",
    kTooSmall,
    "A Paddle DataLoader worker touched shared memory that /dev/shm had no room for.",
    {kEnlarge}};
const Finding kSemaphoreNoSpace{"python-no-space",
                                kTooSmall,
                                "Python keeps its locks in /dev/shm, which was full.",
                                {kEnlarge, kRemoveLeftovers}};

const Finding kOpenFiles{"too-many-open-files",
                         kNotSize,
                         "The process reached its open-file limit. PyTorch holds one descriptor "
                         "for each shared tensor, whatever its size.",
                         {kRaiseOpenFiles}};
const Finding kCannotOpen{"cannot-open",
                          kNotSize,
                          "Opening a segment failed, before any space was asked for. The usual "
                          "causes are the open-file limit, and PyTorch before 1.10.1.",
                          {kRaiseOpenFiles, kUpgradePytorch}};
const Finding kNameClash{"name-clash",
                         kNotSize,
                         "A segment of that name was already there. PyTorch before 1.10.1 can "
                         "pick the same name twice.",
                         {kUpgradePytorch, kRemoveLeftovers}};
const Finding kSegmentGone{"segment-missing",
                           kNotSize,
                           "The segment was removed, or its owner exited, before it was opened; "
                           "or there is no /dev/shm. Look for an earlier error.",
                           {}};
const Finding kUnwritable{
    "not-writable", kNotSize, "The process may not write to /dev/shm.", {kMakeWritable}};
const Finding kNoInodes{"no-inodes",
                        kNotSize,
                        "/dev/shm holds as many files as it can, whatever their size.",
                        {kRemoveLeftovers}};
const Finding kVllmWaiting{"vllm-waiting",
                           kNotSize,
                           "vLLM is waiting for a process that is busy or hung, not for space. "
                           "Look at what its workers logged last.",
                           {}};
const Finding kEvicted{"evicted",
                       kNotSize,
                       "The kubelet evicted the pod for an emptyDir over its sizeLimit. If that "
                       "volume is /dev/shm, it is on disk or its limit is not page-aligned.",
                       {kAlignSize}};

const Finding kWorkerExited{
    "worker-exited",
    kShmOrOom,
    "A DataLoader worker died, and this message does not say how: a full /dev/shm and the OOM "
    "killer both end this way. With num_workers=0, an error in your own code shows itself.",
    {kEnlarge, kRaiseMemory}};
const Finding kWorkerKilled{"worker-killed",
                            kShmOrOom,
                            "A DataLoader worker got SIGKILL, most often from the OOM killer. What "
                            "it wrote to /dev/shm counts against the memory limit too.",
                            {kRaiseMemory}};
const Finding kBusError{"bus-error",
                        kShmOrOom,
                        "A process got SIGBUS. A full /dev/shm does that, but so does a "
                        "memory-mapped file that was cut short.",
                        {kEnlarge}};

const Finding kGpuMemory{"gpu-out-of-memory",
                         kNote,
                         "The GPU's own memory ran out, which has nothing to do with /dev/shm. Use "
                         "smaller batches or a smaller model.",
                         {}};

/// The system's reasons that rule size out, whichever library reports them, and then `others`.
std::vector<Reading> unless_denied(std::initializer_list<Reading> others) {
  std::vector<Reading> readings = {{"too many open files", &kOpenFiles},
                                   {"read-only file system", &kUnwritable},
                                   {"permission denied", &kUnwritable}};
  readings.insert(readings.end(), others);
  return readings;
}

}  // namespace

const std::vector<KnownMessage>& known_messages() {
  static const std::vector<KnownMessage> messages = {
      {"unexpected bus error encountered in",
       {{"in dataloader worker", &kPaddleBusError}, {"", &kWorkerBusError}}},
      {"dataloader worker (pid",
       {{"killed by signal: bus error", &kWorkerBusError},
        {"killed by signal: killed", &kWorkerKilled},
        {"exited unexpectedly", &kWorkerExited}}},
      {"unable to write to file", {{"/torch_", &kPytorchNoSpace}}},
      // The errno that follows this one can be wrong, so it is not read.
      {"unable to allocate shared memory(shm)", {{"", &kPytorchNoSpace}}},
      {"failed to extend /dev/shm/nccl-", {{"", &kNcclNoSpace}}},
      {"call to posix_fallocate failed", {{"no space left", &kNcclNoSpace}}},
      {"error while creating shared memory segment",
       unless_denied({{"no space left", &kNcclNoSpace}, {"", &kNcclNoSpace}})},
      {"failed to increase the shared memory pool size", {{"", &kTritonNoSpace}}},
      {"unable to initialize shared memory key",
       unless_denied({{"no space left", &kTritonNoSpace}, {"", &kTritonNoSpace}})},
      {"interprocess_exception", unless_denied({{"no space left on device", &kTritonNoSpace}})},
      {"the object store is using", {{"instead of /dev/shm", &kRayNoSpace}}},
      {"exceeds /dev/shm size", {{"", &kRayNoSpace}}},
      {"exceeds memory available in /dev/shm", {{"", &kRayNoSpace}}},
      {"insufficient space in /dev/shm", {{"", &kVllmNoSpace}}},
      {"semlock(", unless_denied({{"[errno 28]", &kSemaphoreNoSpace}})},
      {"unable to open shared memory object", unless_denied({{"file exists", &kNameClash},
                                                             {"no such file", &kSegmentGone},
                                                             {"no space left", &kNoInodes},
                                                             {"", &kCannotOpen}})},
      {"received 0 items of ancdata", {{"", &kOpenFiles}}},
      {"too many open files. communication with the workers", {{"", &kOpenFiles}}},
      {"no available shared memory broadcast block found", {{"", &kVllmWaiting}}},
      {"usage of emptydir volume", {{"exceeds the limit", &kEvicted}}},
      {"bus error (core dumped)", {{"", &kBusError}}},
      {"fatal python error: bus error", {{"", &kBusError}}},
      {"signal 7 (sigbus)", {{"", &kBusError}}},
      {"cuda out of memory", {{"", &kGpuMemory}}},
      {"cuda error: out of memory", {{"", &kGpuMemory}}},
  };
  return messages;
}

}  // namespace shm_injector::doctor
