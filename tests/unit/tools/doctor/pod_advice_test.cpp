#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <string>

#include "shm_injector/sizing.h"
#include "tools/doctor/doctor.h"
#include "unit/cluster/listings.h"
#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

using Catch::Matchers::ContainsSubstring;

/// A pod whose log says that /dev/shm was too small, beside an installed release.
struct CrashedPod {
  std::string around = testing::installation();  ///< What could be read of the cluster.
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

  [[nodiscard]] nlohmann::json report() const {
    const auto mounts =
        volume.empty() ? "" : std::format(R"({{"name": "{}", "mountPath": "/dev/shm"}})", volume);
    const auto spec = std::format(
        R"("volumes": [{{"name": "{}", "emptyDir": {{"medium": "Memory"{}}}}}], "containers": [
        {{"name": "main", "resources": {{"limits": {{"memory": "{}"}}}}, "volumeMounts": [{}]}}])",
        volume.empty() ? "other" : volume, empty_dir, limit, mounts);
    const auto metadata =
        std::format(R"(, "labels": {{{}}}, "annotations": {{{}}})", labels, annotations);
    return report_on(with_pod(pod_json(metadata, spec, status), {.log = scan(log)},
                              around.empty() ? cluster::Snapshot{} : testing::read(around)));
  }

  [[nodiscard]] std::string advice() const { return advice_of(report()); }
};

const std::string kRecreate =
    "Once its work is saved, create the pod again in the way that it was first made.";

std::string annotating(const std::string& size) {
  return std::format(
      "Set the annotation shm-injector.io/size: {0} in the pod's manifest. {1}\n"
      "metadata:\n  annotations: {{shm-injector.io/size: {0}}}\n",
      size, kRecreate);
}

TEST_CASE_METHOD(CrashedPod, "a pod that the webhook reached needs only a larger size") {
  patch("4Gi");
  annotate("size", "4Gi");
  CHECK(advice() == annotating("8Gi"));
}

TEST_CASE_METHOD(CrashedPod, "a namespace is opted in at auto, and only if it is not yet") {
  const std::string level = GENERATE("false", "true", "auto", "all");
  around = testing::installation("", "shm-injector.io/enabled: '" + level + "'");
  CHECK(advice().contains("label namespace team shm-injector.io/enabled=auto") ==
        (level == "false"));
  CHECK_THAT(advice(),
             ContainsSubstring("The new pod gets 8Gi.") && !ContainsSubstring("annotations"));
}

TEST_CASE_METHOD(CrashedPod, "a pod that is not ML at its namespace's level gets the annotation") {
  labels = "";
  around = testing::installation("size: {percent: 25}");
  CHECK(advice() == annotating("4Gi"));
}

TEST_CASE_METHOD(CrashedPod, "a pod that the webhook will not change gets a volume of its own") {
  SECTION("opted out") { annotate("inject", "false"); }
  SECTION("report mode") { around = testing::installation("mode: report"); }
  SECTION("report mode, and not opted in") { around = testing::installation("mode: report", ""); }
  REQUIRE(report()["fixes"].size() == 1);
  CHECK_THAT(advice(), ContainsSubstring("emptyDir: {medium: Memory, sizeLimit: 8Gi}"));
}

TEST_CASE_METHOD(CrashedPod, "a label is no promise while the webhook is not installed") {
  around =
      "kind: MutatingWebhookConfiguration\n---\nkind: Namespace\nmetadata: {name: team, labels: "
      "{shm-injector.io/enabled: auto}}\n" +
      testing::pod_yaml();
  CHECK(advice().starts_with("Install shm-injector"));
}

TEST_CASE_METHOD(CrashedPod,
                 "joblib's full folder is blamed on /dev/shm only if that could draw it") {
  log =
      "OSError: [Errno 28] No space left on device\nPicklingError: Could not pickle the task to "
      "send it to the workers.";
  CHECK_THAT(advice_of(report_on({.log = scan(log)})), ContainsSubstring("--shm-size=4g"));
  patch("1Gi");
  CHECK_THAT(advice(), ContainsSubstring("JOBLIB_TEMP_FOLDER") && !ContainsSubstring("new pod"));
}

TEST_CASE_METHOD(CrashedPod, "a pod's own volume is enlarged, and not joined by a second") {
  around = testing::installation("", "");
  mount("cache", "6Gi");
  CHECK_THAT(advice(), ContainsSubstring("grow first, to 22Gi") &&
                           ContainsSubstring(R"(volume "cache" to 12Gi)"));
  mount("cache", "");
  CHECK_THAT(advice(), ContainsSubstring("grow first, to 40Gi") &&
                           ContainsSubstring(R"(volume "cache" to 32Gi)"));
}

TEST_CASE_METHOD(CrashedPod, "the advice goes up to size.max, and past it only through the admin") {
  around = testing::installation("size: {max: 6Gi}");
  SECTION("below it") {
    patch("4Gi");
    annotate("size", "4Gi");
    CHECK(advice() == annotating("6Gi"));
    log = "The configured object store size (7.0 GB) exceeds /dev/shm size (4.2 GB)";
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 9Gi"));
  }
  SECTION("at it") {
    patch("6Gi");
    CHECK(report()["fixes"][0]["remedy"] == "raise-maximum");
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 12Gi") &&
                             ContainsSubstring("shm-injector.io/size: 12Gi"));
  }
  SECTION(
      "with a larger size asked for already, whether or not the user may read the configuration") {
    patch("6Gi");
    annotate("size", "10Gi");
    if (GENERATE(false, true)) around.clear();
    CHECK_THAT(advice(), ContainsSubstring("raise size.max from 6Gi to 10Gi") &&
                             !ContainsSubstring("annotations") && !ContainsSubstring("label"));
  }
}

TEST_CASE_METHOD(CrashedPod, "a size that the memory limit lowered needs only a higher limit") {
  limit = "512Mi";
  patch("460Mi");
  annotate("size", "8Gi");
  CHECK(advice() ==
        "The memory limit must grow first, to 8448Mi, since the processes need memory too.\n" +
            kRecreate + " The new pod gets 8Gi.\n");
}

TEST_CASE_METHOD(CrashedPod, "the fallback policy is named where it added the volume") {
  patch("2Gi");
  CHECK_THAT(text(report()["pod"]["webhook"]), !ContainsSubstring("fallback"));
  annotate("fallback", "true");
  CHECK_THAT(text(report()["pod"]["webhook"]),
             ContainsSubstring("added shm-injector 2Gi, by the fallback policy"));
  CHECK(advice() == kRecreate + " The new pod gets 8Gi.\n");
}

TEST_CASE_METHOD(CrashedPod, "how a container last ended is evidence") {
  const std::string no_memory = R"("reason": "StartError", "message": "init was OOM-killed")";
  const auto [size, end, code,
              verdict] = GENERATE_COPY(table<std::string, std::string, std::string, std::string>({
      {"16Gi", no_memory, "volume-full", "not-size"},
      {"", no_memory, "volume-full", "not-size"},
      {"8Gi", no_memory, "oom-loop", "shm-or-oom"},
      {"", R"("reason": "StartError", "message": "executable file not found")", "", "unknown"},
      {"", R"("reason": "StartError", "message": "exec: /opt/bloom/memory-eof.sh: denied")", "",
       "unknown"},
      {"", R"("reason": "StartError", "message": "read init-p: connection reset by peer: unknown")",
       "volume-full", "not-size"},
      {"8Gi", R"("reason": "OOMKilled")", "oom-loop", "shm-or-oom"},
      {"8Gi", R"("reason": "Error", "exitCode": 137)", "oom-loop", "shm-or-oom"},
      {"8Gi", R"("reason": "Error", "exitCode": 135)", "bus-error", "shm-or-oom"},
  }));
  mount("dshm", size);
  log = "starting";
  status = R"("containerStatuses": [{"name": "main", "state": {"waiting": {}},
               "lastState": {"terminated": {)" +
           end + "}}}]";
  const auto result = report();
  CHECK(result["verdict"] == verdict);
  if (!code.empty()) CHECK(result["findings"][0]["code"] == code);
  if (!code.empty()) CHECK(result["fixes"][0]["remedy"] == "recreate-pod");
  CHECK(advice_of(result).contains("shm-injector.io/size") == (code == "bus-error"));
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
