#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <string>

#include "shm_injector/sizing.h"
#include "tools/doctor/doctor_report.h"
#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

using Catch::Matchers::ContainsSubstring;
using cluster::Basis;
using cluster::Standing;

/// A pod whose log says that /dev/shm was too small, beside an installed release.
struct CrashedPod {
  Standing standing{.basis = Basis::kInstalled,
                    .level = Level::kTrue,
                    .namespace_is_known = true,
                    .policy_is_known = true};
  std::string labels = R"("shm-injector.io/workload": "ml")";
  std::string annotations = R"("a": "b")";
  std::string limit = "16Gi";
  std::string volume;
  std::string empty_dir;
  std::string status;
  std::string log = "unable to allocate shared memory(shm)";

  void annotate(std::string_view key, std::string_view value) {
    annotations += std::format(R"(, "shm-injector.io/{}": "{}")", key, value);
  }

  void mount(std::string_view name, std::string_view size) {
    volume = name;
    empty_dir = size.empty() ? "" : std::format(R"(, "sizeLimit": "{}")", size);
  }

  void patch(const std::string& size) {
    annotate("applied", "added shm-injector " + size);
    mount("shm-injector", size);
  }

  [[nodiscard]] Report report() const {
    const auto mounts =
        volume.empty() ? "" : std::format(R"({{"name": "{}", "mountPath": "/dev/shm"}})", volume);
    const auto spec = std::format(
        R"("volumes": [{{"name": "{}", "emptyDir": {{"medium": "Memory"{}}}}}], "containers": [
        {{"name": "main", "resources": {{"limits": {{"memory": "{}"}}}}, "volumeMounts": [{}]}}])",
        volume.empty() ? "other" : volume, empty_dir, limit, mounts);
    const auto metadata =
        std::format(R"(, "labels": {{{}}}, "annotations": {{{}}})", labels, annotations);
    return diagnose(
        {.pod = examine_spec(pod_json(metadata, spec, status), "", standing), .log = scan(log)});
  }

  [[nodiscard]] std::string advice() const { return advice_of(report()); }
};

const std::string kAnnotate =
    "Add this to the pod or its template, and create the pod again:\n"
    "metadata:\n  annotations: {shm-injector.io/size: ";

TEST_CASE_METHOD(CrashedPod, "a pod that the webhook reached needs only a larger size") {
  patch("4Gi");
  annotate("size", "4Gi");
  CHECK(advice() == kAnnotate + "8Gi}\n");
}

TEST_CASE_METHOD(CrashedPod, "a namespace is opted in at auto, and only if it is not yet") {
  standing.level = GENERATE(std::optional<Level>(), Level::kTrue, Level::kAuto, Level::kAll);
  CHECK(advice().contains("label namespace team shm-injector.io/enabled=auto") == !standing.level);
  CHECK_THAT(advice(), ContainsSubstring("the pod again. The new pod gets 8Gi.") &&
                           !ContainsSubstring("annotations"));
}

TEST_CASE_METHOD(CrashedPod, "a pod that is not ML at its namespace's level gets the annotation") {
  labels = "";
  standing.rules.size.percent = Percent(25);
  CHECK(advice() == kAnnotate + "4Gi}\n");
}

TEST_CASE_METHOD(CrashedPod, "a pod that the webhook will not change gets a volume of its own") {
  SECTION("opted out") { annotate("inject", "false"); }
  SECTION("report mode") { standing.rules.mode = Mode::kReport; }
  SECTION("a custom selector") {
    standing.level.reset();
    standing.has_levels = false;
  }
  REQUIRE(report().fixes.size() == 1);
  CHECK_THAT(advice(), ContainsSubstring("emptyDir: {medium: Memory, sizeLimit: 8Gi}"));
}

TEST_CASE_METHOD(CrashedPod, "a pod's own volume is enlarged, and not joined by a second") {
  standing.level.reset();
  mount("cache", "6Gi");
  CHECK_THAT(advice(), ContainsSubstring("Define volume cache") && ContainsSubstring("12Gi"));
  mount("cache", "");
  CHECK_THAT(advice(), ContainsSubstring("more memory") && !ContainsSubstring("sizeLimit:"));
}

TEST_CASE_METHOD(CrashedPod, "the advice goes up to size.max, and past it only through the admin") {
  standing.rules.size.max = 6 * kGi;
  SECTION("below it") {
    patch("4Gi");
    annotate("size", "4Gi");
    CHECK(advice() == kAnnotate + "6Gi}\n");
    log = "The configured object store size (7.0 GB) exceeds /dev/shm size (4.2 GB)";
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 9Gi"));
  }
  SECTION("at it") {
    patch("6Gi");
    CHECK(report().fixes.at(0).remedy == Remedy::kRaiseMaximum);
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 12Gi") &&
                             ContainsSubstring("shm-injector.io/size: 12Gi"));
  }
  SECTION("with a larger size asked for already") {
    patch("6Gi");
    annotate("size", "10Gi");
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 10Gi") &&
                             !ContainsSubstring("annotations"));
  }
  SECTION("for a user who may read neither the namespace nor the configuration") {
    patch("6Gi");
    auto reason = work_out_size({}, {.memory_limit = 16 * kGi}, standing.rules).sentence;
    std::erase(reason, '"');
    annotate("reason", reason);
    standing = {};
    CHECK_THAT(advice(),
               ContainsSubstring("raise size.max from 6Gi") && !ContainsSubstring("label"));
  }
}

TEST_CASE_METHOD(CrashedPod, "a size that the memory limit lowered needs only a higher limit") {
  limit = "512Mi";
  patch("460Mi");
  annotate("size", "8Gi");
  CHECK(advice() ==
        "First raise the memory limit: 512Mi has no room for 8Gi of /dev/shm.\n"
        "Create the pod again. The new pod gets 8Gi.\n");
}

TEST_CASE_METHOD(CrashedPod, "the fallback policy is named where it added the volume") {
  patch("2Gi");
  CHECK_THAT(report().evidence.pod->webhook.sentence, !ContainsSubstring("fallback"));
  annotate("fallback", "true");
  CHECK_THAT(report().evidence.pod->webhook.sentence,
             ContainsSubstring("added shm-injector 2Gi, by the fallback policy"));
  CHECK(advice() == "Create the pod again. The new pod gets 8Gi.\n");
}

TEST_CASE_METHOD(CrashedPod, "how a container last ended is evidence") {
  using enum Kind;
  const std::string no_memory = R"("reason": "StartError", "message": "init was OOM-killed")";
  const auto [size, end, code, verdict] =
      GENERATE_COPY(table<std::string, std::string, std::string, std::optional<Kind>>({
          {"16Gi", no_memory, "volume-full", kNotSize},
          {"", no_memory, "volume-full", kNotSize},
          {"8Gi", no_memory, "", std::nullopt},
          {"", R"("reason": "StartError", "message": "executable file not found")", "",
           std::nullopt},
          {"16Gi", R"("reason": "OOMKilled")", "oom-loop", kShmOrOom},
          {"8Gi", R"("reason": "Error", "exitCode": 135)", "bus-error", kShmOrOom},
      }));
  mount("dshm", size);
  log = "starting";
  status = R"("containerStatuses": [{"name": "main", "state": {"waiting": {}},
               "lastState": {"terminated": {)" +
           end + "}}}]";
  const auto result = report();
  CHECK(result.verdict == verdict);
  if (verdict) CHECK(result.findings.at(0).code == code);
  CHECK(advice_of(result).contains("Recreate the pod") ==
        (code == "volume-full" || code == "oom-loop"));
}

TEST_CASE_METHOD(CrashedPod, "a pod's spec tells whether the evicting volume is /dev/shm") {
  mount("cache", "1G");
  log = "starting";
  const std::string evicted = GENERATE("cache", "models");
  status = R"("message": "Usage of EmptyDir volume \")" + evicted + R"(\" exceeds the limit")";
  CHECK(advice().contains("medium: Memory") == (evicted == "cache"));
}

}  // namespace
}  // namespace shm_injector::doctor
