#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>
#include <utility>

#include "tools/doctor/doctor.h"
#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kExited = "DataLoader worker (pid(s) 9) exited unexpectedly\n";
const std::string kNoSpace = "unable to allocate shared memory(shm)\n";

const std::string kContainers = R"("containers": [{"name": "istio-proxy"},
    {"name": "train", "resources": {"limits": {"memory": "8Gi"}}}])";

TEST_CASE("an observation gets its finding and verdict") {
  const auto [seen, code, verdict] = GENERATE(table<Observation, std::string, std::string>({
      {{.size = 64 * kMi}, "small", "too-small"},
      {{.size = kGi, .used = 850 * kMi}, "nearly-full", "too-small"},
      {{.exists = false}, "missing", "not-size"},
      {{.writable = false}, "not-writable", "not-size"},
      {{.free_inodes = 0}, "no-inodes", "not-size"},
      {{.open_files = 256}, "low-open-file-limit", "not-size"},
      {{.open_files = 1024}, "low-open-file-limit", "unknown"},
      {{.size = kGi, .memory_limit = kGi}, "over-memory-limit", "unknown"},
      {{.leftover_files = 1}, "leftovers", "unknown"},
      {{.oom_kills = 1}, "oom-killed", "unknown"},
  }));
  const auto report = report_on({.seen = seen});
  REQUIRE(report["findings"].size() == 1);
  CHECK(report["findings"][0]["code"] == code);
  CHECK(report["verdict"] == verdict);
}

TEST_CASE("a roomy container has no finding") {
  CHECK(check({.size = kGi, .used = 0, .memory_limit = kUnlimited, .open_files = 65536}).empty());
}

TEST_CASE("the advised size helps, and fits the memory limit") {
  const auto [size, limit, flag, needs_memory] = GENERATE(table<Bytes, Bytes, std::string, bool>({
      {64 * kMi, kUnlimited, "2g", false},
      {64 * kMi, 8 * kGi, "4g", false},
      {4 * kGi, kUnlimited, "8g", false},
      {4 * kGi, 8 * kGi, "8g", true},
      {7372 * kMi, 8 * kGi, "14744m", true},
      {64 * kMi, 64 * kMi, "128m", true},
  }));
  const auto advice =
      advice_of(report_on({.seen = Observation{.size = size, .used = size, .memory_limit = limit},
                           .platforms = {Platform::kDocker}}));
  CHECK_THAT(advice, ContainsSubstring("--shm-size=" + flag + ' '));
  CHECK(advice.contains("memory limit must grow") == needs_memory);
  CHECK(!advice.contains("kubectl"));
}

TEST_CASE("an unknown platform gets Kubernetes and Docker in full, and a sentence for the rest") {
  const auto report = report_on({.log = scan(kNoSpace)});
  std::set<std::string> platforms;
  for (const auto& fix : report["fixes"]) {
    if (!fix["platform"].is_null()) platforms.insert(text(fix["platform"]));
    CHECK((fix["platform"] == "kubernetes" || fix["platform"] == "docker" || fix["lines"].empty()));
  }
  CHECK(platforms.size() == std::to_underlying(Platform::kHost) + 1U);
}

TEST_CASE("Docker's daemon needs only a reload, and Singularity's --oci has a size of its own") {
  const auto on = [](Platform platform) {
    return advice_of(report_on({.seen = Observation{.size = 64 * kMi}, .platforms = {platform}}));
  };
  CHECK_THAT(on(Platform::kDocker), ContainsSubstring("reload") && !ContainsSubstring("restart"));
  CHECK_THAT(on(Platform::kApptainer), ContainsSubstring("sessiondir max size"));
  CHECK_THAT(on(Platform::kKubeflow), ContainsSubstring("the Workspace's spec.podTemplate"));
}

TEST_CASE("SageMaker's local mode has a fix for each SDK") {
  CHECK_THAT(advice_of(report_on({.log = scan("algo-1-1  | " + kNoSpace)})),
             ContainsSubstring("shm_size: 2g") && ContainsSubstring("ModelTrainer of SDK 3") &&
                 ContainsSubstring(R"("default-shm-size": "2g")"));
}

TEST_CASE("finding nothing comes with what it does not rule out") {
  const auto evidence = GENERATE(Evidence{.log = scan("all is well")},
                                 Evidence{.seen = Observation{.size = kGi, .used = 0}});
  CHECK_THAT(text(report_on(evidence)["caveats"][0]),
             ContainsSubstring("That rules out") && ContainsSubstring("does not rule out"));
  CHECK(report_on({.log = scan(kNoSpace)})["caveats"].empty());
}

TEST_CASE("a clear message explains a dead worker") {
  const auto report = report_on({.log = scan(kExited + "received 0 items of ancdata")});
  CHECK(report["verdict"] == "not-size");
  CHECK(!report["fixes"].dump().contains(R"("enlarge")"));
}

TEST_CASE("the container tells which way a dead worker leans") {
  const auto summary = [](const std::string& status) {
    const auto pod = with_pod(pod_json("", kContainers, status), {.log = scan(kExited)});
    return text(report_on(pod)["summary"]);
  };
  CHECK_THAT(summary(""), ContainsSubstring("its size is the likelier"));
  CHECK_THAT(summary(R"("containerStatuses": [{"name": "train",
                         "lastState": {"terminated": {"reason": "OOMKilled"}}}])"),
             ContainsSubstring("memory is the likelier"));
}

TEST_CASE("ulimit is advised only where the hard limit leaves room") {
  const auto advice = [](std::int64_t hard) {
    return advice_of(report_on({.seen = Observation{.open_files = 256, .open_files_hard = hard}}));
  };
  CHECK_THAT(advice(4096), ContainsSubstring("ulimit -n 4096\n"));
  CHECK_THAT(advice(kUnlimited), ContainsSubstring("ulimit -n 65536\n"));
  CHECK_THAT(advice(256), !ContainsSubstring("ulimit -n") && ContainsSubstring("file_system"));
}

TEST_CASE("a spec tells the main container, its size and what the webhook did") {
  const auto report =
      report_on(with_pod(pod_json(R"(, "labels": {"notebook-name": "lab"})", kContainers),
                         {.log = scan("Insufficient space in /dev/shm: 4 GiB required"),
                          .kubectl = {.context = "lab"}}));
  CHECK(report["pod"]["container"] == "train");
  CHECK(report["observed"]["sizeBytes"] == 64 * kMi);
  CHECK(report["observed"]["memoryLimitBytes"] == 8 * kGi);
  CHECK_THAT(text(report["pod"]["webhook"]), ContainsSubstring("give this pod 4Gi"));
  CHECK_THAT(advice_of(report),
             ContainsSubstring("kubectl --context=lab -n team annotate notebook.kubeflow.org/lab "
                               "shm-injector.io/size=5Gi"));
}

TEST_CASE("with hostIPC the spec does not tell the size") {
  const auto report = report_on(with_pod(pod_json("", R"("hostIPC": true, )" + kContainers)));
  CHECK(report["verdict"] == "unknown");
  CHECK_THAT(text(report["summary"]), ContainsSubstring("could not be seen"));
}

TEST_CASE("an excluded pod is not told to mount the volume that was withheld") {
  const auto exam = with_pod(pod_json("", R"("runtimeClassName": "gvisor", )" + kContainers),
                             {.log = scan(kNoSpace)});
  CHECK_FALSE(exam.seen->size);
  CHECK_THAT(advice_of(report_on(exam)), !ContainsSubstring("emptyDir"));
}

TEST_CASE("an OOM kill of another container with the same volume is a finding") {
  const std::string mount = R"("volumeMounts": [{"name": "a", "mountPath": "/dev/shm"}]})";
  const auto spec =
      R"("volumes": [{"name": "a", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}],
      "containers": [{"name": "train", )" +
      mount + R"(, {"name": "side", )" + mount + "]";
  const std::string status =
      R"("containerStatuses": [{"name": "side", "lastState": {"terminated": {"reason": "OOMKilled"}}}])";
  const auto report = report_on(with_pod(pod_json("", spec, status)));
  CHECK(report["verdict"] == "shm-or-oom");
  CHECK_THAT(advice_of(report), ContainsSubstring(R"(Give container "side" more memory)"));
}

TEST_CASE("an annotation's text stays text") {
  const auto metadata = R"(, "annotations": {"shm-injector.io/applied": "a\u001b[2J"})";
  CHECK(report_on(with_pod(pod_json(metadata, kContainers)))["pod"]["applied"] == R"(a\x1b[2J)");
}

TEST_CASE("a wrong container's error lists the right ones") {
  CHECK_THROWS_WITH(with_pod(pod_json("", kContainers), {}, {}, "main"),
                    R"(the pod has no container "main"; it has: istio-proxy, train)");
}

}  // namespace
}  // namespace shm_injector::doctor
