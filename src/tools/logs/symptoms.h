#pragma once

#include "advice/pod_default.h"
#include "tools/doctor/symptom.h"

/// The symptoms that a log can show. known_messages.cpp has the words that match each one.
namespace shm_injector::doctor::found {

using enum Kind;

inline Symptom too_small(std::string_view code, const char* cause) {
  return {code, kTooSmall, cause, {kEnlarge}};
}

/// For a program whose files outlast it, so that leftovers may be what fills /dev/shm.
inline Symptom filled_up(std::string_view code, const char* cause) {
  return {code, kTooSmall, cause, {kEnlarge, kRemoveLeftovers}};
}

inline const auto kWorkerBusError = too_small(
    "pytorch-bus-error",
    "A DataLoader worker touched shared memory that /dev/shm had no room for. If /dev/shm is large "
    "and stays nearly empty, suspect a memory-mapped data file instead.");
inline const auto kPaddleBusError =
    too_small("paddle-bus-error",
              "A Paddle DataLoader worker touched shared memory that /dev/shm had no room for.");
inline const auto kPytorchNoSpace =
    too_small("pytorch-no-space", "PyTorch found no room in /dev/shm for a tensor.");
inline const auto kNcclNoSpace =
    filled_up("nccl-no-space", "NCCL found no room in /dev/shm for its buffers.");
inline const auto kTritonNoSpace =
    filled_up("triton-no-space", "Triton's Python backend found no room in /dev/shm for its pool.");
inline const auto kRayNoSpace =
    too_small("ray-no-space", "Ray's object store does not fit in /dev/shm.");
inline const auto kVllmNoSpace =
    filled_up("vllm-no-space", "vLLM found no room in /dev/shm for its buffers.");
inline const auto kPythonNoSpace = filled_up(
    "python-no-space", "Python keeps its locks and shared memory in /dev/shm, which was full.");
inline const auto kNoSpace = filled_up("no-space", "A program found no room in /dev/shm.");
inline const auto kShownFull =
    filled_up("nearly-full", "The log shows that /dev/shm was nearly full.");

inline const Symptom kOpenFiles{"too-many-open-files",
                                kNotSize,
                                "The process reached its open-file limit. PyTorch holds one "
                                "descriptor for each shared tensor, whatever its size.",
                                {kRaiseOpenFiles}};
inline const Symptom kCannotOpen{"cannot-open",
                                 kNotSize,
                                 "Opening a segment failed, before any space was asked for. The "
                                 "usual causes are the open-file limit, and PyTorch before 1.10.1.",
                                 {kRaiseOpenFiles, kUpgradePytorch}};
inline const Symptom kNameClash{
    "name-clash",
    kNotSize,
    "A segment of that name was already there. A killed process may have left it, or another "
    "process that shares this /dev/shm uses the same name.",
    {kRemoveLeftovers}};
inline const Symptom kPytorchNameClash{
    "name-clash",
    kNotSize,
    "A segment of that name was already there. PyTorch before 1.10.1 can pick the same name twice.",
    {kUpgradePytorch, kRemoveLeftovers}};
inline const Symptom kSegmentGone{
    "segment-missing", kNotSize,
    "A segment was not there. Its owner may have exited, so look for an earlier error. Otherwise "
    "something removed it, as systemd's RemoveIPC does at logout, or the two processes do not "
    "share one /dev/shm."};
inline const Symptom kUnwritable{
    "not-writable", kNotSize, "The process may not write to /dev/shm.", {kMakeWritable}};
inline const Symptom kNoShm{"missing",
                            kNotSize,
                            "There is no usable /dev/shm, as on AWS Lambda and in some sandboxes.",
                            {kMakeWritable}};
inline const Symptom kNoInodes{"no-inodes",
                               kNotSize,
                               "/dev/shm holds as many files as it can, whatever their size.",
                               {kRemoveLeftovers}};
inline const Symptom kCannotMap{
    "cannot-map", kNotSize,
    "The process could not map a segment into its memory. It has usually reached vm.max_map_count "
    "by keeping too many shared tensors, so copy or release those that it keeps. A limit on its "
    "address space (ulimit -v) does the same."};
inline const Symptom kOtherError{"other-error", kNotSize,
                                 "A call on shared memory failed, and the system's error is not "
                                 "one that a full /dev/shm gives."};
inline const Symptom kSystemV{
    "system-v", kNotSize,
    "This is System V shared memory, which does not live in /dev/shm. Its limits are "
    "kernel.shmmni, kernel.shmmax and kernel.shmall, which ipcs -l shows."};
inline const Symptom kShmManager{
    "shm-manager", kNotSize,
    "PyTorch's helper for the file_system sharing strategy did not start. Check that TMPDIR is a "
    "folder that exists, can be written and has room, and that the helper can be run."};
inline const Symptom kNcclOtherFailure{
    "nccl-other-failure", kNotSize,
    "NCCL could not set up a segment because of this earlier failure. It ends every such failure "
    "with the same message about shared memory."};
inline const Symptom kVllmWaiting{"vllm-waiting", kNotSize,
                                  "vLLM is waiting for a process that is busy or hung, not for "
                                  "space. Look at what its workers logged last."};
inline const Symptom kHugePages{
    "huge-pages",
    kNotSize,
    "PostgreSQL got SIGBUS while initdb ran. The likely cause is huge pages: the node has some, so "
    "PostgreSQL maps them, but the container may not use any.",
    {kAvoidHugePages}};
inline const Symptom kPodDefaultConflict{
    "poddefault-conflict",
    kNotSize,
    "Kubeflow refused the Pod, because it has a /dev/shm and a PodDefault supplies another.",
    {advice::kKeepOneVolume}};
inline const Symptom kEvicted{
    "evicted",
    kNotSize,
    "The kubelet evicted the pod for an emptyDir over its sizeLimit. If that volume is /dev/shm, "
    "it is on disk or its limit is not page-aligned.",
    {kAlignSize}};

inline const Symptom kWorkerExited{
    "worker-exited",
    kShmOrOom,
    "A worker died, and this message does not say how: a full /dev/shm and the OOM killer both end "
    "this way. With no workers (num_workers=0), an error in your own code shows itself.",
    {kEnlarge, kRaiseMemory}};
inline const Symptom kWorkerKilled{"worker-killed",
                                   kShmOrOom,
                                   "A worker got SIGKILL, most often from the OOM killer. What it "
                                   "wrote to /dev/shm counts against the memory limit too.",
                                   {kRaiseMemory}};
inline const Symptom kBusError{"bus-error",
                               kShmOrOom,
                               "A process got SIGBUS. A full /dev/shm does that, but so does a "
                               "memory-mapped file that was cut short.",
                               {kEnlarge}};
inline const Symptom kBusErrorWithRoom{
    "bus-error-with-room", kShmOrOom,
    "A process got SIGBUS, but the log shows a large and nearly empty /dev/shm. Unless it filled "
    "up afterwards, suspect a memory-mapped file that was cut short or whose disk is full."};
inline const Symptom kJoblibFolderFull{
    "joblib-folder-full",
    kShmOrOom,
    "joblib's temporary folder is full. That may be /dev/shm, which joblib takes if over 2 GB are "
    "free there and JOBLIB_TEMP_FOLDER is not set. Otherwise it is on a disk.",
    {kMoveJoblibFolder, kEnlarge}};
inline const Symptom kNcclSystemError{
    "nccl-system-error",
    kShmOrOom,
    "A system call failed in NCCL, and this message does not say which. A full /dev/shm is one "
    "cause, and the network is another. With NCCL_DEBUG=WARN, NCCL names the call.",
    {kEnlarge}};

inline const Symptom kGpuMemory{"gpu-out-of-memory", kNote,
                                "The GPU's own memory ran out, which has nothing to do with "
                                "/dev/shm. Use smaller batches or a smaller model."};
inline const Symptom kOtherCause{
    "other-cause", kNote,
    "The log has a failure that a full /dev/shm can also cause, but this line explains it."};
inline const Symptom kDoubtful{
    "doubtful", kNote,
    "This line looks like trouble with shared memory, but it may be advice, source code or about "
    "something else, and it names no cause that doctor knows. Read it yourself."};
inline const Symptom kDiskFull{"no-space-elsewhere", kNote,
                               "Something ran out of space, and nothing here ties it to /dev/shm, "
                               "so suspect a disk. To be sure, run df -h while the job runs."};
inline const Symptom kBlocksDrain{
    "blocks-drain", kNote,
    "A drain stops at any emptyDir, even the memory volume that shm-injector adds. kubectl drain "
    "--delete-emptydir-data goes on, and also discards the pods' emptyDirs on disk."};
inline const Symptom kOtherVolumeEvicted{
    "other-volume-evicted", kNote,
    "The kubelet evicted the pod for an emptyDir over its sizeLimit. That volume does not seem to "
    "be /dev/shm. Raise its sizeLimit, or write less to it."};

}  // namespace shm_injector::doctor::found
