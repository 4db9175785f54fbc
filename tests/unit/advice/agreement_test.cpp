#include <random>
#include <set>

#include "cluster/object_readers.h"
#include "monitor/warning.h"
#include "shm_injector/sizing.h"
#include "tools/audit/audit_report.h"
#include "tools/doctor/doctor_report.h"
#include "tools/top/targets.h"
#include "unit/cluster/listings.h"
#include "unit/objects.h"

namespace shm_injector::advice {
namespace {

using namespace testing;

/// One seeded pod in its cluster, as each tool comes to know it.
class Scene {
 public:
  explicit Scene(unsigned seed) : random_(seed) {
    limit_ = pick<Bytes>({256 * kMi, kGi, 1500 * kMi, 8 * kGi, 64 * kGi});
    const auto maximum = pick<std::string>({"null", "null", "200Mi", "1Gi", "6Gi"});
    policy_.defaults.size.max = parse_quantity(maximum);
    around_ = installation("size: {max: " + maximum + "}");
    if (const auto cap = pick<Bytes>({0, 0, limit_, limit_ + (limit_ / 4), 4 * limit_}); cap > 0) {
      around_ +=
          "---\nkind: LimitRange\nmetadata: {name: r, namespace: team}\nspec: {limits: [{type: "
          "Container, max: {memory: " +
          format_quantity(cap) + "}}]}\n";
    }
    Object object = testing::pod(format_quantity(limit_));
    if (pick({true, false}))
      object = object.annotated(keys::kSize, pick<std::string>({"10%", "75%", "90%"}));
    const auto [decision, patched] = create(object, policy_.defaults);
    size_ = decision.size.value();
    used_ = whole_mebibytes(size_ * pick({0, 30, 79, 81, 85, 100}) / 100);
    process_ = pick<Bytes>({kMi, limit_ / 8, limit_ / 3});
    is_looping_ = pick({true, false, false});
    pod_ = merged(patched.document,
                  {{"kind", "Pod"}, {"metadata", {{"name", "p"}, {"namespace", "team"}}}});
    if (is_looping_) end_with(pick<std::string>({"OOMKilled", "Error"}));
  }

  [[nodiscard]] std::string text() const {
    return std::format("{} used of {}", used_, pod_.dump() + around_);
  }
  [[nodiscard]] bool was_oom_killed() const { return pod_.dump().contains("OOMKilled"); }

  [[nodiscard]] top::Row by_top(bool sees_use) const {
    JsonParser parser;
    const JsonView object = parser.parse(pod_.dump()).value();
    auto target = top::targets_in(object, cluster::read_pod(object), {}).at(0);
    if (sees_use) target.situation.take(figure());
    auto snapshot = cluster_with_pod();
    advise(target, Webhooks(snapshot), {});
    return target.row;
  }

  [[nodiscard]] doctor::Report by_doctor(bool sees_use) const {
    auto exam = doctor::examine_spec(pod_.dump(), "", cluster_with_pod());
    if (sees_use) {
      exam.seen.used = used_;
      exam.seen.process_memory = process_;
      exam.seen.charged_files = is_looping_ ? 0 : used_;
    }
    return doctor::diagnose({.pod = exam});
  }

  [[nodiscard]] audit::Report by_audit() const {
    return audit::judge(cluster_with_pod(), std::nullopt);
  }

  [[nodiscard]] monitor::Warning by_monitor() const {
    const monitor::Options options{.policy = policy_};
    if (!needs_warning(figure(), options)) return {};
    return warning_for(figure(), cluster_with_pod().limit_ranges, options);
  }

 private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  void end_with(const std::string& reason) {
    pod_["status"]["containerStatuses"] = {
        {{"name", "main"},
         {"state", {{"waiting", {{"reason", "CrashLoopBackOff"}}}}},
         {"lastState", {{"terminated", {{"reason", reason}, {"exitCode", 1}}}}}}};
  }

  [[nodiscard]] cluster::Snapshot cluster_with_pod() const {
    return read(around_ + "---\n" + pod_.dump());
  }

  [[nodiscard]] cluster::VolumeFigure figure() const {
    return {.namespace_name = "team",
            .volume = "shm-injector",
            .usage = {used_, size_},
            .memory_limit = limit_,
            .process_memory = process_,
            .left_over = is_looping_ ? used_ : 0,
            .seems_to_restart = is_looping_};
  }

  std::mt19937 random_;
  Policy policy_;
  std::string around_;
  json pod_;
  Bytes limit_ = 0;
  Bytes size_ = 0;
  Bytes used_ = 0;
  Bytes process_ = 0;
  bool is_looping_ = false;
};

void check_are_equal(const Assessment& a, const Assessment& b) {
  CHECK(code_of(a.condition) == code_of(b.condition));
  CHECK(std::tie(a.size, a.memory_limit, a.size_max, a.limit_range_max) ==
        std::tie(b.size, b.memory_limit, b.size_max, b.limit_range_max));
}

void check_event(const monitor::Warning& event, const Assessment& expected, bool knows_the_same) {
  const bool is_full = expected.condition == Condition::kNearlyFull;
  CHECK(event.reason == (is_full                                       ? "SharedMemoryNearlyFull"
                         : expected.condition == Condition::kLeftovers ? "SharedMemoryLeftovers"
                                                                       : ""));
  if (event.reason.empty() || !knows_the_same) return;
  CAPTURE(event.message);
  CHECK(event.message.contains("shm-injector.io/size: " + format_quantity(expected.size)) ==
        is_full);
  if (expected.memory_limit)
    CHECK(event.message.contains("to " + format_quantity(*expected.memory_limit)));
}

}  // namespace

TEST_CASE("tools that know the same facts find the same condition and the same size") {
  std::set<Condition> reached;
  for (unsigned seed = 0; seed < 250; ++seed) {
    const Scene scene(seed);
    CAPTURE(seed, scene.text());
    const Assessment with_use = scene.by_top(true).assessment;
    check_are_equal(with_use, scene.by_doctor(true).assessment);
    // The kubelet's summary does not tell how a container ended.
    check_event(scene.by_monitor(), with_use, !scene.was_oom_killed());

    const top::Row from_status = scene.by_top(false);
    check_are_equal(from_status.assessment, scene.by_doctor(false).assessment);
    std::string listed;
    for (const auto& finding : scene.by_audit().findings) {
      if (finding.risk.code != audit::Code::kLowered) listed += code_of(finding.risk.code);
    }
    const Condition condition = from_status.assessment.condition;
    const bool is_trouble = condition != Condition::kFine && condition != Condition::kSmall;
    CHECK(listed == (is_trouble ? code_of(condition) : ""));
    reached.insert({with_use.condition, condition});
  }
  using enum Condition;
  CHECK(reached ==
        std::set{kLeftovers, kOomLoop, kNearlyFull, kOomKilled, kSmall, kCrashLoop, kFine});
}

TEST_CASE("audit and the webhook name the same size for a volume that is not page-aligned") {
  for (const char* size : {"100M", "1500k", "1G", "4100M"}) {
    Object object = testing::pod("8Gi", mounting("dshm")).volumes({memory_volume("dshm", size)});
    object.document["kind"] = "Pod";
    object.document["metadata"]["name"] = "p";
    const auto report = audit::judge(read(object.document.dump()), std::nullopt);
    CHECK(create(object).warnings().ends_with(
        "use " + format_quantity(report.findings.at(0).risk.size.value())));
  }
}

}  // namespace shm_injector::advice
