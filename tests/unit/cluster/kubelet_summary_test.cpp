#include "cluster/kubelet_summary.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <map>

#include "support/mounted_file.h"

namespace shm_injector::cluster {
namespace {

using Catch::Matchers::ContainsSubstring;

std::map<std::string, VolumeFigure> figures_in(std::string_view text, std::size_t block = 4096) {
  SummaryReader reader([](std::string_view name) { return name == "dshm"; });
  for (std::size_t at = 0; at < text.size(); at += block) reader.feed(text.substr(at, block));
  std::map<std::string, VolumeFigure> by_pod;
  for (const auto& figure : std::move(reader).finish()) by_pod[figure.pod] = figure;
  return by_pod;
}

std::string pod_summary(std::string_view figures, std::string_view name = "p") {
  return std::format(R"({{"podRef": {{"name": "{}", "namespace": "n", "uid": "1"}},)"
                     R"("other": "\"]}}\\", "volume": [{{"name": "dshm", {}}}]}})",
                     name, figures);
}

std::string summary_of(std::string_view pods) {
  return std::format(R"({{"pods": [{}], "node": {{"memory": )"
                     R"({{"availableBytes": 900, "workingSetBytes": 100}}}}}})",
                     pods);
}

constexpr std::string_view kHalfFull =
    R"("capacityBytes": 10, "availableBytes": 5, "usedBytes": 0)";

}  // namespace

TEST_CASE("summary: a real one tells memory from disks, however it is cut") {
  const auto real = read_mounted_file(PROJECT_ROOT "/tests/data/kubelet/summary.json");
  const auto figures = figures_in(real, GENERATE(1U, 7U, 1'000'000U));

  const VolumeFigure& sized = figures.at("mem");
  CHECK(sized.usage.used == 20 * kMi);
  CHECK(sized.usage.size == 64 * kMi);
  CHECK(sized.memory_limit == 256 * kMi);
  CHECK(std::format("{}", sized.measured.value()) == "2026-12-25 17:42:58");
  CHECK(figures.at("unsized").usage.size == 256 * kMi);
  CHECK_FALSE(figures.at("unsized-nolimit").memory_limit);
  for (const char* pod : {"mem", "unsized", "unsized-nolimit"}) {
    CHECK_FALSE(figures.at(pod).is_on_disk);
  }
  for (const char* pod : {"disk", "disksized", "pvc", "cm"}) CHECK(figures.at(pod).is_on_disk);
  CHECK_FALSE(figures.contains("host"));
}

TEST_CASE("summary: files that no running container is charged for are left over") {
  // Each has the figures of a real kubelet, in MiB. The volume was measured at second 40.
  const auto figure = [](int start, Bytes of_pod, Bytes of_container, Bytes resident) {
    const auto memory = [&](Bytes taken) {
      return std::format(
          R"("memory": {{"availableBytes": {}, "workingSetBytes": {}, "rssBytes": {}}})",
          (256 - taken) * kMi, taken * kMi, std::min(taken, resident) * kMi);
    };
    const auto text = std::format(
        R"({{"node": {{}}, "pods": [{{"podRef": {{"name": "p", "namespace": "n", "uid": "1"}},
            "startTime": "2026-01-01T00:00:00Z", {},
            "containers": [{{"startTime": "2026-01-01T00:00:{:02}Z", {}}}],
            "volume": [{{"name": "dshm", "time": "2026-01-01T00:00:40Z", "capacityBytes": {},
                         "availableBytes": {}}}]}}]}})",
        memory(of_pod), start, memory(of_container), 128 * kMi, 8 * kMi);
    return figures_in(text).at("p");
  };
  const auto first_run = figure(1, 220, 220, 100);
  CHECK((first_run.left_over == 0 && first_run.process_memory == 100 * kMi));
  CHECK_FALSE(first_run.seems_to_restart);
  const auto later_run = figure(30, 170, 50, 50);
  CHECK((later_run.left_over == 120 * kMi && later_run.seems_to_restart));
  const auto just_started = figure(41, 0, 74, 1);
  CHECK((just_started.left_over == 120 * kMi && just_started.memory_limit == 256 * kMi));
}

TEST_CASE("summary: each sign of a disk is enough") {
  const auto is_on_disk = [](std::string_view figures, std::string_view node) {
    const auto text = std::format(R"({{"node": {}, "pods": [{}]}})", node, pod_summary(figures));
    return figures_in(text).at("p").is_on_disk;
  };
  CHECK_FALSE(is_on_disk(kHalfFull, R"({"fs": {"capacityBytes": 11}})"));
  CHECK(is_on_disk(kHalfFull, R"({"fs": {"capacityBytes": 10}})"));
  CHECK(is_on_disk(kHalfFull, R"({"runtime": {"imageFs": {"capacityBytes": 10}}})"));
  CHECK(is_on_disk(kHalfFull, R"({"memory": {"availableBytes": 8, "workingSetBytes": 1}})"));
  CHECK(is_on_disk(std::string(kHalfFull) + R"(, "pvcRef": {})", "{}"));
}

TEST_CASE("summary: unlinked files count, and a missing figure is not zero") {
  CHECK(figures_in(summary_of(pod_summary(kHalfFull))).at("p").usage.used == 5);
  CHECK(figures_in(summary_of(pod_summary(R"("capacityBytes": 10)"))).empty());
  CHECK(figures_in(R"({"node": {}, "pods": null})").empty());
}

TEST_CASE("summary: one that is cut off anywhere is refused") {
  const auto whole = summary_of(pod_summary(kHalfFull));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(figures_in(whole.substr(0, size)), std::runtime_error);
  }
}

TEST_CASE("summary: a malformed or huge one is refused with the cause") {
  CHECK_THROWS_WITH(figures_in("<html>"), ContainsSubstring("not JSON"));
  CHECK_THROWS_WITH(figures_in(R"({"kind": "Status"})"), "it says nothing of the node");
  CHECK_THROWS_WITH(figures_in(summary_of("") + "{}"), "it holds more than one document");
  CHECK_THROWS_WITH(figures_in(summary_of("1")), "pods is not a list of pods");
  CHECK_THROWS_WITH(figures_in(summary_of(pod_summary(kHalfFull, R"(a\"} 1)"))),
                    "name is not one that Kubernetes allows");
  CHECK_THROWS_WITH(figures_in(summary_of('{' + std::string(kMi, ' '))),
                    "line 1: the object that starts here is larger than the limit of 256KiB");
  std::string many = "{}";
  for (std::size_t i = 0; i <= SummaryReader::kMaxVolumes; ++i)
    many += ',' + pod_summary(kHalfFull);
  CHECK_THROWS_WITH(figures_in(summary_of(many)), "it lists more than 2000 volumes");
}

}  // namespace shm_injector::cluster
