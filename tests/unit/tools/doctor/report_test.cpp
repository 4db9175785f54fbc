#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>
#include <utility>

#include "tools/doctor/doctor_report.h"
#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kExited = "DataLoader worker (pid(s) 9) exited unexpectedly\n";
const std::string kNoSpace = "unable to allocate shared memory(shm)\n";

const std::string kContainers = R"("containers": [{"name": "istio-proxy"},
    {"name": "train", "resources": {"limits": {"memory": "8Gi"}}}])";

TEST_CASE("an observation gets its finding and verdict") {
  using enum Kind;
  const auto [seen, code, verdict] = GENERATE(table<Observation, std::string, std::optional<Kind>>({
      {{.size = 64 * kMi}, "small", kTooSmall},
      {{.size = kGi, .used = 850 * kMi}, "nearly-full", kTooSmall},
      {{.exists = false}, "missing", kNotSize},
      {{.writable = false}, "not-writable", kNotSize},
      {{.free_inodes = 0}, "no-inodes", kNotSize},
      {{.open_files = 256}, "low-open-file-limit", kNotSize},
      {{.open_files = 1024}, "low-open-file-limit", std::nullopt},
      {{.size = kGi, .memory_limit = kGi}, "over-memory-limit", std::nullopt},
      {{.leftover_files = 1}, "leftovers", std::nullopt},
      {{.oom_kills = 1}, "oom-killed", std::nullopt},
  }));
  const auto report = diagnose({.here = seen});
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].code == code);
  CHECK(report.verdict == verdict);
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
      advice_of(diagnose({.here = Observation{.size = size, .used = size, .memory_limit = limit},
                          .platforms_here = {Platform::kDocker}}));
  CHECK_THAT(advice, ContainsSubstring("--shm-size=" + flag + ' '));
  CHECK(advice.contains("memory limit must grow") == needs_memory);
  CHECK(!advice.contains("kubectl"));
}

TEST_CASE("an unknown platform gets Kubernetes and Docker in full, and a sentence for the rest") {
  const auto fixes = diagnose({.log = scan(kNoSpace)}).fixes;
  std::set<std::optional<Platform>> platforms;
  for (const auto& fix : fixes) {
    platforms.insert(fix.platform);
    const bool is_common =
        fix.platform == Platform::kKubernetes || fix.platform == Platform::kDocker;
    CHECK((is_common || fix.lines.empty()));
  }
  platforms.erase(std::nullopt);
  CHECK(platforms.size() == std::to_underlying(Platform::kHost) + 1U);
}

TEST_CASE("Docker's daemon needs only a reload, and Singularity's --oci has a size of its own") {
  const auto on = [](Platform platform) {
    return advice_of(
        diagnose({.here = Observation{.size = 64 * kMi}, .platforms_here = {platform}}));
  };
  CHECK_THAT(on(Platform::kDocker), ContainsSubstring("reload") && !ContainsSubstring("restart"));
  CHECK_THAT(on(Platform::kApptainer), ContainsSubstring("sessiondir max size"));
  CHECK_THAT(on(Platform::kKubeflow), ContainsSubstring("the Workspace's spec.podTemplate"));
}

TEST_CASE("SageMaker's local mode has a fix for each SDK") {
  CHECK_THAT(advice_of(diagnose({.log = scan("algo-1-1  | " + kNoSpace)})),
             ContainsSubstring("shm_size: 2g") && ContainsSubstring("ModelTrainer of SDK 3") &&
                 ContainsSubstring(R"("default-shm-size": "2g")"));
}

TEST_CASE("finding nothing comes with what it does not rule out") {
  const auto evidence = GENERATE(Evidence{.log = scan("all is well")},
                                 Evidence{.here = Observation{.size = kGi, .used = 0}});
  CHECK_THAT(diagnose(evidence).caveats.at(0),
             ContainsSubstring("That rules out") && ContainsSubstring("does not rule out"));
  CHECK(diagnose({.log = scan(kNoSpace)}).caveats.empty());
}

TEST_CASE("a clear message explains a dead worker") {
  const auto report = diagnose({.log = scan(kExited + "received 0 items of ancdata")});
  CHECK(report.verdict == Kind::kNotSize);
  CHECK(!std::ranges::contains(report.fixes, Remedy::kEnlarge, &Fix::remedy));
}

TEST_CASE("the container tells which way a dead worker leans") {
  const auto summary = [](const std::string& status) {
    const auto pod = examine_spec(pod_json("", kContainers, status), "");
    return diagnose({.pod = pod, .log = scan(kExited)}).summary;
  };
  CHECK_THAT(summary(""), ContainsSubstring("its size is the likelier"));
  CHECK_THAT(summary(R"("containerStatuses": [{"name": "train",
                         "lastState": {"terminated": {"reason": "OOMKilled"}}}])"),
             ContainsSubstring("memory is the likelier"));
}

TEST_CASE("ulimit is advised only where the hard limit leaves room") {
  const auto advice = [](std::int64_t hard) {
    return advice_of(diagnose({.here = Observation{.open_files = 256, .open_files_hard = hard}}));
  };
  CHECK_THAT(advice(4096), ContainsSubstring("ulimit -n 4096\n"));
  CHECK_THAT(advice(kUnlimited), ContainsSubstring("ulimit -n 65536\n"));
  CHECK_THAT(advice(256), !ContainsSubstring("ulimit -n") && ContainsSubstring("file_system"));
}

TEST_CASE("a spec tells the main container, its size and what the webhook did") {
  const auto exam = examine_spec(pod_json(R"(, "labels": {"notebook-name": "lab"})", kContainers),
                                 "", {}, {.context = "lab"});
  CHECK(exam.target.container == "train");
  CHECK(exam.seen.size == 64 * kMi);
  CHECK(exam.seen.memory_limit == 8 * kGi);
  CHECK_THAT(exam.webhook, ContainsSubstring("give this pod 4Gi"));
  const auto log = scan("Insufficient space in /dev/shm: 4 GiB required");
  CHECK_THAT(advice_of(diagnose({.pod = exam, .log = log}, {.context = "lab"})),
             ContainsSubstring("kubectl --context=lab -n team annotate notebook lab "
                               "shm-injector.io/size=5Gi"));
}

TEST_CASE("with hostIPC the spec does not tell the size") {
  const auto report =
      diagnose({.pod = examine_spec(pod_json("", R"("hostIPC": true, )" + kContainers), "")});
  CHECK(!report.verdict);
  CHECK_THAT(report.summary, ContainsSubstring("could not be seen"));
}

TEST_CASE("an excluded pod is not told to mount the volume that was withheld") {
  const auto exam =
      examine_spec(pod_json("", R"("runtimeClassName": "gvisor", )" + kContainers), "");
  CHECK_FALSE(exam.seen.size);
  CHECK_THAT(advice_of(diagnose({.pod = exam, .log = scan(kNoSpace)})),
             !ContainsSubstring("emptyDir"));
}

TEST_CASE("an OOM kill of another container with the same volume is a finding") {
  const std::string mount = R"("volumeMounts": [{"name": "a", "mountPath": "/dev/shm"}]})";
  const auto spec =
      R"("volumes": [{"name": "a", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}],
      "containers": [{"name": "train", )" +
      mount + R"(, {"name": "side", )" + mount + "]";
  const std::string status =
      R"("containerStatuses": [{"name": "side", "lastState": {"terminated": {"reason": "OOMKilled"}}}])";
  const auto report = diagnose({.pod = examine_spec(pod_json("", spec, status), "")});
  CHECK(report.verdict == Kind::kShmOrOom);
  CHECK_THAT(advice_of(report), ContainsSubstring(R"(Give container "side" more memory)"));
}

TEST_CASE("an annotation's text stays text") {
  const auto metadata = R"(, "annotations": {"shm-injector.io/applied": "a\u001b[2J"})";
  CHECK(examine_spec(pod_json(metadata, kContainers), "").applied == R"(a\x1b[2J)");
}

TEST_CASE("a wrong container's error lists the right ones") {
  CHECK_THROWS_WITH(examine_spec(pod_json("", kContainers), "main"),
                    R"(the pod has no container "main"; it has: istio-proxy, train)");
}

}  // namespace
}  // namespace shm_injector::doctor
