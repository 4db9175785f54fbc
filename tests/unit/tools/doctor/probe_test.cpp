#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fstream>

#include "support/subprocess.h"
#include "tools/doctor/probes.h"

namespace shm_injector::doctor {
namespace {

namespace fs = std::filesystem;

/// The files of another kind of machine: one kernel cannot show both cgroup versions.
struct Root {
  Root() { fs::create_directories(path); }
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  ~Root() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }

  /// What the script for pods sees, with its paths moved under this root.
  [[nodiscard]] Observation probe() const {
    std::string script(probe_script());
    for (const std::string folder : {"/sys/fs/", "/proc/self/", "/dev/shm"}) {
      for (auto at = script.rfind(folder); at != std::string::npos; at = script.rfind(folder, at)) {
        script.insert(at--, path.string());
      }
    }
    Observation seen;
    read_probe_output(run_process({"sh", "-c", script, "sh", "self"}, ErrorStream::kShown).output,
                      seen);
    return seen;
  }

  [[nodiscard]] std::vector<Observation> both_ways() const {
    Observation here;
    read_probe_output(probe_here(path), here);
    return {here, probe()};
  }

  fs::path path = fs::temp_directory_path() / ("doctor-test-" + std::to_string(getpid()));
};

TEST_CASE_METHOD(Root, "cgroup v2: the tightest limit above the process counts") {
  write("proc/self/cgroup", "0::/pod/app\n");
  write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  write("sys/fs/cgroup/pod/app/memory.events", "oom 5\noom_kill 2\noom_group_kill 0\n");
  write("sys/fs/cgroup/pod/memory.max", "1073741824\n");
  write("sys/fs/cgroup/pod/memory.events", "oom_kill 9\n");
  for (const auto& seen : both_ways()) {
    CHECK(seen.memory_limit == kGi);
    CHECK(seen.oom_kills == 2);
  }
}

TEST_CASE_METHOD(Root, "cgroup v1: a container has only its own group mounted") {
  const auto [text, limit] = GENERATE(table<std::string, Bytes>(
      {{"536870912\n", 512 * kMi}, {"9223372036854771712\n", kUnlimited}}));
  write("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", text);
  write("sys/fs/cgroup/memory/memory.oom_control", "oom_kill_disable 0\noom_kill 1\n");
  for (const auto& seen : both_ways()) {
    CHECK(seen.memory_limit == limit);
    CHECK(seen.oom_kills == 1);
  }
}

TEST_CASE_METHOD(Root, "what is not there is missing or unknown, never zero") {
  for (const auto& seen : both_ways()) {
    CHECK(seen.exists == false);
    CHECK(!seen.size);
    CHECK(!seen.memory_limit);
  }
}

TEST_CASE_METHOD(Root, "leftovers are counted and kept") {
  for (const char* name : {"torch_1_2", "nccl-a b", "other"}) {
    write(std::string("dev/shm/") + name, std::string(8192, 'x'));
  }
  for (const auto& seen : both_ways()) {
    CHECK(seen.leftover_files == 2);
    CHECK(seen.leftover_bytes == both_ways().front().leftover_bytes);
  }
  CHECK(fs::exists(path / "dev/shm/torch_1_2"));
}

TEST_CASE("a container's nonsense is ignored") {
  Observation seen;
  read_probe_output("Welcome!\nfilesystem 4096 1\nfilesystem 0 1 1 1 1\nopen-files a b\n", seen);
  CHECK(!seen.size);
  CHECK(!seen.open_files);
  read_probe_output("filesystem max max max max max\nleftover max max\nleftover 1 1\n", seen);
  CHECK(seen.size == kUnlimited);
  CHECK(seen.leftover_bytes == kUnlimited);
}

TEST_CASE_METHOD(Root, "each platform is known by what it leaves") {
  using enum Platform;
  const std::string job = "opt/ml/input/config/resourceconfig.json";
  const auto [file, text, variables, expected] =
      GENERATE_COPY(table<std::string, std::string, std::string, std::vector<Platform>>({
          {"etc/hosts", "", "", {}},
          {".dockerenv", "", "", {kDocker, kCompose}},
          {".dockerenv", "", "KUBERNETES_SERVICE_HOST", {kKubernetes}},
          {"etc/hosts", "", "KUBERNETES_SERVICE_HOST NB_PREFIX", {kKubeflow}},
          {"var/run/secrets/kubernetes.io/serviceaccount/service-ca.crt",
           "",
           "KUBERNETES_SERVICE_HOST",
           {kOpenShift}},
          {".dockerenv", "", "APPTAINER_CONTAINER", {kApptainer}},
          {job, R"({"hosts": ["algo-1-ab3cd"]})", "", {kSageMakerLocal}},
          {job,
           R"({"hosts": ["algo-1"], "current_instance_type": "local_gpu"})",
           "",
           {kSageMakerLocal}},
          {job, R"({"hosts": ["algo-1"]})", "", {kManaged}},
          {"opt/ml/metadata/resource-metadata.json", "{}", "", {kManaged}},
          {"etc/hosts", "", "KUBERNETES_SERVICE_HOST CLOUD_ML_JOB_ID", {kManaged}},
      }));
  write(file, text);
  CHECK(detect_platforms(path, [&](const char* name) { return variables.contains(name); }) ==
        expected);
}

}  // namespace
}  // namespace shm_injector::doctor
