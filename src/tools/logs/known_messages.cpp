#include "tools/logs/known_messages.h"

#include <algorithm>
#include <utility>

#include "tools/logs/symptoms.h"

namespace shm_injector::doctor {
namespace {

using namespace found;
using enum ErrnoPlace;

const Phrases kShmObjects =
    landmark::kShmPaths +
    " | shared memory | shared_mem* | shmem | shm_* | _shm | _shm_open | shm://* | "
    "sem_open | /torch_#* | /psm_* | from file <filename not specified> | "
    "shm {segment|file|region|object} | {allocate|create} shm";
const Phrases kFailure =
    "failed | failure | unable | cannot | can't | could not | couldn't | "
    "error {while|writing|creating|opening}";
const Phrases kShortage =
    "not enough {space|memory|free} | not have enough | insufficient | "
    "out of space | is full | too small | no space in | no more space | wrote only | "
    "shortage";
/// Python gives a signal's number as a negative status, and a shell adds 128 to it.
const Phrases kExit =
    "{exit {code|status|value|code is|code of} | exit_code | exit_status | "
    "return code | return_code | retcode | rc | {error|status|non-zero} code | "
    "exited {|with} | with {code|status}}";
const Phrases kOtherSignals = "{SIGSEGV|SIGABRT|SIGILL|SIGFPE}";

// The next lists are vetoes, for `KnownMessage::unless`. A hint is advice that a program prints
// whether or not anything failed.
const Phrases kHint =
    "if {|the|your} | when | {if you ? | in case | make sure | to {avoid|prevent} | "
    "{may|can} {cause|result|lead}} {|?|? ?}";
const Phrases kGuess = kHint + " | {may|might} {be|be ?|not ?} | be caused by";
const Phrases kMounting = "{mount:|umount:|mounting} /dev/shm";
/// A GPU has "shared memory" of its own, on the chip.
const Phrases kOnGpu =
    "{cuda|gpu|kernel} {|has | "
    "{error|params|launch failed} {insufficient|not enough|ran out|failed to}} | "
    "memory {|available} {{on|in|for} {|the|this} {gpu|cuda*} | per block | "
    "{for|in|to} {|?|? ?|? ? ?} kernel | {|?|? ?|? ? ?} {smem*|hardware limit}}";
const Phrases kCount = "{7|9|135} {of # | out of # | /#} | 7 dBm | received signal ? dB";
/// Other kinds of bus, and text that names SIGBUS without reporting one.
const Phrases kNoBusError =
    kHint + " | " + kCount +
    " | D-Bus | PCI | PCIe | CAN | I2C | SPI | USB | message | event | service | "
    "system | session | {handler|handlers} for | SIGBUS handler install* | "
    "{install{|ed|ing} | register{|ed|ing} | sigaction | "
    "_sigaction} {|a|the} {|signal} {|handler|handlers} SIGBUS | "
    "SIGBUS {|and} {SIGTERM|" +
    kOtherSignals + "} | " + kOtherSignals + " {|and} SIGBUS";

const Context kWhyWorkerDied{
    .words = kOtherSignals + " | " + kExit +
             " {-4|-6|-8|-11|132|134|136|139} | {signal: | "
             "Fatal Python error:} {Segmentation fault | Aborted | Terminated | Interrupt | "
             "Illegal instruction | Floating point exception | Hangup} | "
             "Unexpected {segmentation fault | floating-point exception} | "
             "Segmentation fault (core dumped) | KeyboardInterrupt | "
             "finished its bootstrapping phase | Can't {pickle|get attribute} | "
             "CUDA {out of memory|error} | Cannot re-initialize CUDA | "
             "DUE TO {TIME LIMIT|PREEMPTION}",
    .not_with = "potential root causes | handler*",
    .any_exception = true,
    .lines_before = 150,
    .lines_after = 10,
    .symptom = &kOtherCause};
const Context kWhyNcclFailed{
    .words =
        "NCCL WARN | Call to ibv_* | socket{StartConnect|PollConnect|Progress*} | "
        "Connect to # failed | no socket interface found | Connection closed by remote | "
        "NET/{IB|OFI|Socket} | nvml{Init*|Device*} | Cuda failure",
    .not_with = "NCCL INFO | libibverbs | shared memory | /dev/shm",
    .lines_before = 300,
    .lines_after = 10,
    .symptom = &kOtherCause};

Context near(std::size_t lines_before, std::size_t lines_after, Phrases words,
             const Symptom& symptom) {
  return {std::move(words), "", false, lines_before, lines_after, &symptom};
}

const Context kWhySegmentFailed =
    near(8, 0, "{Cuda|HIP} failure | Could not map | Call to mmap failed", kNcclOtherFailure);
const Context kJoblibHadNoRoom = near(60, 30, "No space left on device", kJoblibFolderFull);
const Context kDuringInitdb =
    near(5, 3, "selecting default shared_buffers | initdb: removing", kHugePages);
/// vLLM touches its pages with madvise, which gives EFAULT in place of SIGBUS.
const Context kDuringOffload =
    near(30, 0, "shared_offload_region.py | /dev/shm/vllm_offload*", kVllmNoSpace);

/// A message that always means `symptom`, unless a nearby line explains it.
KnownMessage means(const Symptom& symptom, Phrases words, const Context* context = nullptr) {
  return {.words = std::move(words), .alone = &symptom, .context = context};
}

/// A message that means `symptom` if it has no system error, and `no_space` if it has ENOSPC.
KnownMessage usually(const Symptom& symptom, Phrases words, const Symptom& no_space,
                     const Context* context = nullptr) {
  return {std::move(words), "", "", &symptom, kNextLine, &no_space, context};
}

/// Words that tie a system error to shared memory, and mean nothing without such an error.
KnownMessage shm_call(const Symptom& no_space, ErrnoPlace place, Phrases words) {
  return {std::move(words), "", "", nullptr, place, &no_space, nullptr, place == kException};
}

}  // namespace

const std::vector<KnownMessage>& known_messages() {
  static const std::vector<KnownMessage> messages = {
      // The messages of particular programs.
      means(kPaddleBusError, "Unexpected BUS error encountered in DataLoader worker"),
      means(kWorkerBusError,
            "Unexpected bus error encountered in | "
            "DataLoader worker (pid #) is killed by signal: Bus error | "
            "dataloader's workers are out of shared memory"),
      means(kPytorchNoSpace, "unable to allocate shared memory(shm)"),  // Its errno can be wrong.
      usually(kPytorchNoSpace, "unable to write to file </torch_*", kPytorchNoSpace),
      {.words = "unable to open shared memory object",
       .with = "File exists",
       .alone = &kPytorchNameClash},
      usually(kCannotOpen, "unable to open shared memory object", kNoInodes),
      means(kOpenFiles, "received 0 items of ancdata | Too many open files. Communication with"),
      shm_call(kPytorchNoSpace, kException, "{_new_using_|_share_}{fd*|filename*}"),
      {.words = "DupFd", .errno_place = kException, .counts_in_code = true},
      {.words = "torch_shm_manager",
       .with = kFailure + "|error|no response",
       .alone = &kShmManager},
      usually(kNcclNoSpace, "failed to extend /dev/shm/nccl", kNcclNoSpace),
      shm_call(kNcclNoSpace, kNextLine, "Call to posix_fallocate failed"),
      usually(kNcclNoSpace, "Error while creating shared memory segment", kNcclNoSpace,
              &kWhySegmentFailed),
      usually(kSegmentGone,
              "Error while attaching to shared memory segment | "
              "Unable to open shared memory region",
              kNoSpace),
      {.words = "Failed to increase the shared memory pool | "
                "Unable to initialize shared memory key",
       .alone = &kTritonNoSpace,
       .errno_place = kParagraph,
       .no_space = &kTritonNoSpace},
      shm_call(kTritonNoSpace, kNextLine, "interprocess_exception"),
      means(kRayNoSpace,
            "instead of /dev/shm because | is using /tmp{|/ray} instead of /dev/shm | "
            "exceeds {/dev/shm size | {memory available in|the capacity of} /dev/shm}"),
      means(kVllmNoSpace, "Insufficient space in /dev/shm"),
      {.words = "Bad address", .context = &kDuringOffload},
      means(kVllmWaiting, "No available shared memory broadcast block found"),
      shm_call(kPythonNoSpace, kException,
               "SemLock | multiprocessing/{synchronize|shared_memory}.py | _posixshmem"),
      shm_call(kPythonNoSpace, kSameLine, "joblib will operate in serial mode"),
      {.words = "Could not pickle the task to send it | _memmapping_reducer.py",
       .context = &kJoblibHadNoRoom},
      means(kNoShm, "lacks a functioning sem_open"),
      means(kNoSpace, "MEMORY_TARGET not supported on | requires the /dev/shm file system to be"),
      shm_call(kNoSpace, kNextLine, "System call: ? /dev/shm"),
      {.words = "Usage of EmptyDir volume",
       .with = "volume {shm*|dshm*|dev shm*|shared mem*} | {shm|shared memory} exceeds",
       .alone = &kEvicted},
      means(kOtherVolumeEvicted, "Usage of EmptyDir volume"),
      means(kPodDefaultConflict, "has a conflict on mount path /dev/shm"),

      // System errors from any program's use of shared memory.
      {.words = "shmget | shmat | shmctl | shm_put_var | "
                "could not create shared memory segment | ORA-27125",
       .with = kFailure + " | error | errno | not enough | Permission denied | " +
               system_errors().front().words + " | " + system_errors().back().words,
       .unless = "segment /dev/shm",
       .alone = &kSystemV},
      // A clean-up that found the file gone, or a set-up that found it there already.
      {.words = "{resource_tracker: | "
                "cannot {remove|access|create directory}} {/dev/shm|/psm_*|/torch_*}",
       .with = "No such file | File exists",
       .alone = &kDoubtful},
      // This entry matches even if the message is wrapped over two lines.
      shm_call(kNoSpace, kSameLine, "No space left on device: /dev/shm"),
      {.words = kShmObjects,
       .with = kFailure,
       .unless = kMounting,
       .errno_place = kNextLine,
       .no_space = &kNoSpace},
      {.words = kShmObjects, .unless = kMounting, .errno_place = kSameLine, .no_space = &kNoSpace},
      {.words = landmark::kShmPaths + " | {shm|shared memory} size",
       .with = kShortage,
       .unless = kGuess,
       .alone = &kNoSpace},
      {.words = "{insufficient|not enough|ran out of|no enough} {shared memory|shm} | "
                "{failed to|unable to|cannot|could not} allocate shared memory | "
                "free space in temporary directory for shared memory",
       .unless = kGuess + " | caused by | " + kOnGpu,
       .alone = &kNoSpace},

      // SIGBUS. The JVM prints its crash report as comments.
      {.words =
           "Bus error | SIGBUS | signal {|7} BUS | code -7 | status=7/BUS | " + kExit + "{-7|135}",
       .unless = kNoBusError,
       .alone = &kBusError,
       .context = &kDuringInitdb},
      {.words = "signal {7|-7|number 7}",
       .with = "kill* | termin* | exit* | died | dead | crash* | abort* | caught | got | "
               "receiv* | fatal | error | fail* | core | stopped | ended | interrupted | "
               "shutdown | process | child | worker | pid",
       .unless = kNoBusError,
       .alone = &kBusError},
      {.words = "SIGBUS (0x7) at pc", .alone = &kBusError, .counts_in_code = true},
      {.words = "Error 135", .with = "make", .alone = &kBusError},

      // A process died, and the message gives no cause.
      means(kWorkerKilled, "DataLoader worker (pid #) is killed by signal: Killed"),
      {.words = "is killed by signal: Killed | Signal 9 (SIGKILL) received | SIGKILL(-9) | "
                "terminated with signal SIGKILL | exited on signal 9 | " +
                kExit + " -9",
       .unless = kCount,
       .alone = &kWorkerKilled,
       .context = &kWhyWorkerDied},
      means(kWorkerExited,
            "DataLoader worker (pid(s) #) exited unexpectedly | TerminatedWorkerError | "
            "process pool was terminated abruptly | subprocesses has abruptly died | "
            "Stub process {|?} is {not healthy|unhealthy} | "
            "session deleted because of page crash",
            &kWhyWorkerDied),
      {.words = "{exited|exit|died|terminated} unexpectedly | unexpectedly terminated | "
                "no longer alive | workers died",
       .with = "worker* | Engine core",
       .unless = kHint,
       .alone = &kWorkerExited,
       .context = &kWhyWorkerDied},
      means(kNcclSystemError, "unhandled system error | ncclSystemError", &kWhyNcclFailed),

      means(kGpuMemory, "CUDA {|error:} out of memory"),
      means(kBlocksDrain, "cannot delete Pods with local storage"),
      means(kDoubtful, "signal {7|-7}"),
  };
  return messages;
}

const std::vector<SystemError>& system_errors() {
  static const std::vector<SystemError> errors = {
      {"No space left | ENOSPC | {errno|os error} 28", &kNoSpace},
      {"Interrupted system call | EINTR | {errno|os error} 4", nullptr},
      {"Too many open files | EMFILE | ENFILE | {errno|os error} 24", &kOpenFiles},
      {"Read-only file system | EROFS | {errno|os error} 30", &kUnwritable},
      {"Permission denied | EACCES | {errno|os error} 13", &kUnwritable},
      {"File exists | EEXIST | {errno|os error} 17", &kNameClash},
      {"No such file | ENOENT | {errno|os error} 2", &kSegmentGone},
      {"Function not implemented | ENOSYS | {errno|os error} 38", &kNoShm},
      {"Cannot allocate memory | ENOMEM | {errno|os error} 12", &kCannotMap},
      {"Invalid argument | EINVAL | {errno|os error} 22 | "
       "Operation not {permitted|supported} | EPERM | File {name too long|too large} | "
       "Bad file descriptor | No such device | Resource temporarily unavailable | "
       "Input/output error | Device or resource busy",
       &kOtherError},
  };
  return errors;
}

std::vector<const Phrases*> known_phrases() {
  using namespace landmark;
  std::vector lists = {&kShmPaths,  &kDfHeading,  &kTraceback,
                       &kAftermath, &kBeforeSize, &kBeforeBytes};
  for (const auto& error : system_errors()) lists.push_back(&error.words);
  for (const auto& message : known_messages()) {
    lists.insert(lists.end(), {&message.words, &message.with, &message.unless});
    if (message.context != nullptr && !std::ranges::contains(lists, &message.context->words)) {
      lists.insert(lists.end(), {&message.context->words, &message.context->not_with});
    }
  }
  return lists;
}

}  // namespace shm_injector::doctor
