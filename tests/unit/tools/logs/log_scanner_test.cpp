#include "tools/logs/log_scanner.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

using namespace std::string_literals;

const std::string kBusError = "Unexpected bus error encountered in worker.";
const std::string kCannotOpen =
    "unable to open shared memory object </torch_1_2> in read-write mode";

TEST_CASE("each message gets its cause and kind") {
  using enum Kind;
  const auto [message, code, kind] = GENERATE(table<std::string, std::string, Kind>({
      {kBusError, "pytorch-bus-error", kTooSmall},
      {"DataLoader worker (pid 9) is killed by signal: Bus error.", "pytorch-bus-error", kTooSmall},
      {"unable to write to file </torch_1_2>: No space left on device (28)", "pytorch-no-space",
       kTooSmall},
      {"unable to allocate shared memory(shm) for file </torch_1_2>: Success (0)",
       "pytorch-no-space", kTooSmall},
      {"NCCL WARN Error: failed to extend /dev/shm/nccl-a to 9 bytes", "nccl-no-space", kTooSmall},
      {"NCCL WARN Call to posix_fallocate failed : No space left on device", "nccl-no-space",
       kTooSmall},
      {"Error while creating shared memory segment /dev/shm/nccl-a", "nccl-no-space", kTooSmall},
      {"Failed to increase the shared memory pool size to 9", "triton-no-space", kTooSmall},
      {"Unable to initialize shared memory key 'a' to requested size", "triton-no-space",
       kTooSmall},
      {"The object store is using /tmp/ray instead of /dev/shm", "ray-no-space", kTooSmall},
      {"object store size (9 GB) exceeds /dev/shm size (1 GB)", "ray-no-space", kTooSmall},
      {"size exceeds memory available in /dev/shm", "ray-no-space", kTooSmall},
      {"Insufficient space in /dev/shm: 160 MiB required", "vllm-no-space", kTooSmall},
      {"Unexpected BUS error encountered in DataLoader worker.", "paddle-bus-error", kTooSmall},
      {"sl = _multiprocessing.SemLock(\n ^^^^\nOSError: [Errno 28] No space", "python-no-space",
       kTooSmall},
      {kCannotOpen, "cannot-open", kNotSize},
      {kCannotOpen + ": Too many open files (24)", "too-many-open-files", kNotSize},
      {kCannotOpen + ": File exists (17)", "name-clash", kNotSize},
      {kCannotOpen + ": No such file or directory (2)", "segment-missing", kNotSize},
      {kCannotOpen + ": Read-only file system (30)", "not-writable", kNotSize},
      {kCannotOpen + ": No space left on device (28)", "no-inodes", kNotSize},
      {"RuntimeError: received 0 items of ancdata", "too-many-open-files", kNotSize},
      {"Too many open files. Communication with the workers", "too-many-open-files", kNotSize},
      {"Error while creating shared memory segment /dev/shm/nccl-a, error: Too many open files",
       "too-many-open-files", kNotSize},
      {"interprocess_exception'\n  what():  Read-only file system", "not-writable", kNotSize},
      {"No available shared memory broadcast block found in 60", "vllm-waiting", kNotSize},
      {R"(Usage of EmptyDir volume "shm" exceeds the limit "1G".)", "evicted", kNotSize},
      {"DataLoader worker (pid(s) 8, 9) exited unexpectedly", "worker-exited", kShmOrOom},
      {"DataLoader worker (pid 9) is killed by signal: Killed.", "worker-killed", kShmOrOom},
      {"line 3: 9 Bus error               (core dumped) python", "bus-error", kShmOrOom},
      {"Fatal Python error: Bus error", "bus-error", kShmOrOom},
      {"traceback : Signal 7 (SIGBUS) received by PID 9", "bus-error", kShmOrOom},
      {"torch.OutOfMemoryError: CUDA out of memory.", "gpu-out-of-memory", kNote},
  }));
  CAPTURE(message);
  REQUIRE(codes("epoch 1\n" + message + "\ndone\n") == code);
  CHECK(scan(message).symptoms.at(0).kind == kind);
}

TEST_CASE("words that only resemble a message are passed over") {
  CHECK(codes(GENERATE("DataLoader worker (pid 9) is killed by signal: Segmentation fault.",
                       "sl = _multiprocessing.SemLock(\nKeyboardInterrupt", "df -h /dev/shm", "x"))
            .empty());
}

TEST_CASE("a veto counts only beside its phrase, and leaves a note") {
  const auto [log, code] = GENERATE(table<std::string, std::string>({
      {"usb 2-1: USB bus error", "doubtful"},
      {R"({"message": "Bus error"})", "bus-error"},
      {"exit code 135 from: fit --db results", "bus-error"},
      {"SemLock(\nOSError: [Errno 28] No space left on device run=/srv/a/b", "python-no-space"},
      {"SemLock(\nOSError: [Errno 28] No space left on device: '/srv/a/b'", "no-space-elsewhere"},
      {"fit.service: Bus error", "bus-error"},
      {"line 2: 31 Bus error   service ranker start", "bus-error"},
      {"Installing the wheels: Bus error", "bus-error"},
      {"registered a SIGBUS handler", "doubtful"},
      {"a SIGBUS signal ended the copy", "bus-error"},
      {"PCIe Bus Error corrected, and then the loader got SIGBUS", "bus-error"},
      {"If you see a bus error, enlarge it", "doubtful"},
      {"Bus error. If you see this again, tell us", "bus-error"},
      {"/dev/shm may be too small", "doubtful"},
      {"/dev/shm is too small, so one worker is used to avoid a crash", "no-space"},
      {"CUDA error: insufficient shared memory", "doubtful"},
      {"not enough shared memory on the GPU", "doubtful"},
      {"/srv/cuda/fit.py:9 not enough shared memory (run with --gpu 1)", "no-space"},
      {"mkdir: cannot create directory '/dev/shm/a': File exists", "doubtful"},
      {"mkdir: cannot create directory '/dev/shm/a': Read-only file system", "not-writable"},
      {"mount: /dev/shm: permission denied.", "doubtful"},
      {R"(raise OSError("/dev/shm is full"))", "doubtful"},
      {R"(if child.returncode == -7:)", "doubtful"},
      {R"(python -c 'print("up")' ended with SIGBUS)", "bus-error"},
      {"failed to set up shared memory", "doubtful"},
      {"grow_shm(): No space left on device", "no-space"},
      {"no space left on device path=/dev/shm/a config=/etc/fit/a.toml", "no-space"},
      {"No space left on device: '/data/shm_cache/a'", "no-space-elsewhere"},
      {"unable to write to file results.csv: No space left on device", "no-space-elsewhere"},
  }));
  CAPTURE(log);
  CHECK(codes(log) == code);
}

TEST_CASE("a number is a signal's only where a process ends") {
  CHECK(codes(GENERATE("filtering signal 7 of 12", "worker got signal 7/12", "plotting signal 7",
                       "received signal 7 out of 40", "rc 135 of 200")) == "doubtful");
  CHECK(codes(GENERATE("task 7 of 12 was killed by signal 7", "Signal: 7 (BUS)",
                       "Bus error in signal 7 of 12")) == "bus-error");
}

TEST_CASE("joblib's folder comes before a larger size, whatever else found /dev/shm full") {
  const std::string full = "OSError: [Errno 28] No space left on device\n";
  const std::string task = full + "PicklingError: Could not pickle the task to send it on\n";
  const std::string before = GENERATE("", "[Errno 28] joblib will operate in serial mode\n");
  CHECK(report_on({.log = scan(before + task)})["fixes"][0]["remedy"] == "move-joblib-folder");
  CHECK(codes("File \"joblib/numpy_pickle.py\", line 9\n" + full) == "no-space-elsewhere");
}

TEST_CASE("df shows a nearly full /dev/shm from the same figure as top") {
  CHECK(codes("shm 100M 80M 20M 80% /dev/shm") == "nearly-full");
  CHECK(codes("shm 2,0G 1,7G 0,3G 85% /dev/shm") == "nearly-full");
  CHECK(codes("shm 100M 79M 21M 79% /dev/shm").empty());
}

TEST_CASE("one message's reason is not taken from the next") {
  CHECK(codes(kCannotOpen + "\n" + kCannotOpen + ": File exists") == "cannot-open name-clash");
  CHECK(codes(kCannotOpen + ": File exists\nlog: Permission denied") == "name-clash");
}

TEST_CASE("a message is found behind what consoles add") {
  CHECK(codes(GENERATE(
            " 4%|\xe2\x96\x8a  | 2/50\rERROR: Unexpected bus error encountered in worker",
            "\x1b[1;31mUnexpected \x1b[0mbus error\x1b[K encountered in worker",
            "\x1b(BUnexpected bus error encountered in worker",
            "Unexpected bus error \r\n    encountered in worker",
            "\x1b[3\nUnexpected bus error encountered in worker",
            R"({"log":"Unexpected bus error encountered in worker\n"})")) == "pytorch-bus-error");
}

TEST_CASE("a line's prefix tells the platform") {
  const auto [prefix, platform] = GENERATE(table<std::string, std::optional<Platform>>({
      {"\x1b[36mtrainer-1  | \x1b[0m", Platform::kCompose},
      {"trainer_1 | 4%|#  | ", Platform::kCompose},
      {"x7k2-algo-1-ab3cd  | ", Platform::kSageMakerLocal},
      {"[pod/train-0/main] ", Platform::kKubernetes},
      {"2026-01-02 | ERROR | ", std::nullopt},
      {"[rank0]: ", std::nullopt},
  }));
  CHECK(scan("start\n" + prefix + kBusError).platform == platform);
}

TEST_CASE("every encoding gives the same line and text") {
  // Lines are counted as grep -n counts them, by bytes. One byte of U+280A is a line feed.
  const auto [spinner, line] =
      GENERATE(table<std::u16string, std::size_t>({{u"\u280b", 3}, {u"\u280a", 4}}));
  const std::u16string log = u"a" + spinner + u"\r\n\r\nb Fatal Python error: Bus error\r\n";
  const std::size_t width = GENERATE(2U, 4U);
  const bool big_endian = GENERATE(false, true);
  std::string bytes;
  for (const char16_t unit : GENERATE(u""s, u"\ufeff"s) + log) {
    std::string encoded = {static_cast<char>(unit & 0xff), static_cast<char>(unit >> 8)};
    encoded.resize(width);
    bytes += big_endian ? std::string(encoded.rbegin(), encoded.rend()) : encoded;
  }
  const auto symptom = scan(bytes, 1).symptoms.at(0);
  CHECK(symptom.line == line);
  CHECK(symptom.excerpt == "b Fatal Python error: Bus error");
}

TEST_CASE("no message is lost or counted twice where a long log is cut") {
  std::string log;
  constexpr std::size_t kRounds = 3000;
  for (std::size_t i = 0; i < kRounds; ++i) {
    log += std::string(i % 211, 'x') + '\n' + kCannotOpen + ": File exists\n";
  }
  const auto symptoms = scan(log + kBusError, GENERATE(1U, 977U, 65536U)).symptoms;
  REQUIRE(symptoms.size() == 2);
  CHECK(symptoms[0].count == kRounds);
  CHECK(symptoms[0].line == 2);
  CHECK(symptoms[1].line == (2 * kRounds) + 1);
}

TEST_CASE("what cannot be a log is refused") {
  CHECK_THROWS_WITH(scan(GENERATE("", " \r\n", "\xef\xbb\xbf")), "it is empty");
  CHECK_THROWS_WITH(scan("\x1f\x8b\x08\x08name"), "it is compressed; unpack it first");
}

TEST_CASE("a line of any length is read to its end") {
  const std::string filler = GENERATE("x", "word ", "\\", "|  | a ", "\"source\": 1, ");
  std::string line;
  while (line.size() < 200'000) line += filler;
  CHECK(codes(line + ' ' + kBusError) == "pytorch-bus-error");
}

TEST_CASE("a cause explains only a death that is near it") {
  const std::string cause = "Fatal Python error: Segmentation fault\n";
  const std::string death = "DataLoader worker (pid(s) 9) exited unexpectedly\n";
  std::string steps;
  for (int i = 0; i < 200; ++i) steps += "step\n";
  CHECK(codes(cause + death) == "other-cause");
  CHECK(codes(death + cause) == "other-cause");
  CHECK(codes(cause + steps + death) == "worker-exited");
  CHECK(codes(death + steps + cause) == "worker-exited");
  CHECK(codes(cause + death + kBusError) == "pytorch-bus-error");
}

TEST_CASE("only a large and empty /dev/shm casts doubt on a bus error") {
  const auto [df, code] = GENERATE(table<std::string, std::string>({
      {"tmpfs 63G 1.2G 62G 2% /dev/shm", "bus-error-with-room"},
      {"Filesystem 1K-blocks Used Available Use% Mounted on\nshm 66060288 0 66060288 0% /dev/shm",
       "bus-error-with-room"},
      {"Filesystem Inodes IUsed IFree IUse% Mounted on\nshm 32M 1 32M 1% /dev/shm",
       "pytorch-bus-error"},
      {"shm 2.0G 0 2.0G 0% /dev/shm", "pytorch-bus-error"},
      {"shm 63G 40G 23G 64% /dev/shm", "pytorch-bus-error"},
      {"tmpfs 63G 0 63G 0% /run", "pytorch-bus-error"},
  }));
  CHECK(codes(df + '\n' + kBusError) == code);
}

TEST_CASE("a size is taken only from words about /dev/shm") {
  const auto [log, size] = GENERATE(table<std::string, Bytes>({
      {"Insufficient space in /dev/shm: 160 MiB required, 64 MiB free", 160 * kMi},
      {"docker run --memory=64g --shm-size=8g fit", 8 * kGi},
      {"shm on /dev/shm type tmpfs (rw,nosuid,size=6291456k)", 6 * kGi},
      {"    shm_size: '16gb'", 16 * kGi},
      {"The configured object store size (11.5 GB)\nexceeds /dev/shm size", 11776 * kMi},
      {"CUDA out of memory. Tried to allocate 20.00 GiB", 0},
      {"13G/90G 80MB/s " + kBusError, 0},
      {"failed to extend /dev/shm/nccl-9Gb to 18446744073709551615 bytes", 0},
  }));
  CAPTURE(log);
  CHECK(scan(log).largest_size == size);
}

}  // namespace
}  // namespace shm_injector::doctor
