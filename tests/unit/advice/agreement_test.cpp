#include <random>
#include <set>

#include "cluster/object_readers.h"
#include "monitor/warning.h"
#include "shm_injector/sizing.h"
#include "tools/audit/audit.h"
#include "tools/doctor/doctor.h"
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

  [[nodiscard]] json by_top(bool sees_use) const {
    JsonParser parser;
    const JsonView object = parser.parse(pod_.dump()).value();
    auto target = top::targets_in(object, cluster::read_pod(object), {}).at(0);
    if (sees_use) target.state.take(figure());
    auto snapshot = cluster_with_pod();
    return finding_of(target, Webhooks(snapshot), {}).fields;
  }

  [[nodiscard]] json by_doctor(bool sees_use) const {
    JsonParser parser;
    doctor::Evidence evidence;
    examine_spec(parser.parse(pod_.dump()).value(), "", cluster_with_pod(), evidence);
    if (sees_use) {
      evidence.seen->used = used_;
      evidence.seen->process_memory = process_;
      evidence.seen->charged_files = is_looping_ ? 0 : used_;
    }
    return diagnose(evidence).to_json();
  }

  [[nodiscard]] json by_audit() const { return audit::judge(cluster_with_pod()).to_json(); }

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

/// Returns the condition. `top` names none for a pod that is fine or merely small.
std::string check_are_equal(const json& top, const json& doctor) {
  const std::string condition = doctor["condition"];
  if (condition == "fine" || condition == "small") {
    CHECK(top["condition"].is_null());
    return condition;
  }
  CHECK(top["condition"] == condition);
  CHECK(top["suggestion"] == doctor["suggestion"]);
  for (const auto& fix : doctor["fixes"]) {
    if (condition != "crash-loop" && fix["platform"] == "kubernetes")
      CHECK(top["advice"].get<std::string>().contains(fix["text"].get<std::string>()));
  }
  return condition;
}

void check_event(const monitor::Warning& event, const json& top, bool knows_the_same) {
  const bool is_full = top["condition"] == "nearly-full";
  CHECK(event.reason == (is_full                               ? "SharedMemoryNearlyFull"
                         : top["condition"] == "leftover-loop" ? "SharedMemoryLeftovers"
                                                               : ""));
  if (event.reason.empty() || !knows_the_same) return;
  CAPTURE(event.message);
  CHECK(event.message.contains("shm-injector.io/size") == is_full);
  if (!is_full) return;
  const json& suggestion = top["suggestion"];
  CHECK(event.message.contains("size: " + format_quantity(suggestion["sizeBytes"])));
  if (const json& limit = suggestion["needsMemoryLimitBytes"]; !limit.is_null())
    CHECK(event.message.contains("to " + format_quantity(limit)));
}

}  // namespace

TEST_CASE("tools that know the same facts find the same condition and the same size") {
  std::set<std::string> reached;
  for (unsigned seed = 0; seed < 250; ++seed) {
    const Scene scene(seed);
    CAPTURE(seed, scene.text());
    const json with_use = scene.by_top(true);
    reached.insert(check_are_equal(with_use, scene.by_doctor(true)));
    // The kubelet's summary does not tell how a container ended.
    check_event(scene.by_monitor(), with_use, !scene.was_oom_killed());

    const auto condition = check_are_equal(scene.by_top(false), scene.by_doctor(false));
    const json audit = scene.by_audit();
    std::string listed;
    for (const auto& finding : audit["findings"]) {
      if (finding["code"] != "lowered") listed += finding["code"];
    }
    CHECK(listed == (condition == "fine" || condition == "small" ? "" : condition));
    reached.insert(condition);
  }
  CHECK(reached == std::set<std::string>{"leftover-loop", "oom-loop", "nearly-full", "oom-killed",
                                         "small", "crash-loop", "fine"});
}

TEST_CASE("audit and the webhook name the same size for a volume that is not page-aligned") {
  for (const char* size : {"100M", "1500k", "1G", "4100M"}) {
    Object object = testing::pod("8Gi", mounting("dshm")).volumes({memory_volume("dshm", size)});
    object.document["kind"] = "Pod";
    object.document["metadata"]["name"] = "p";
    const auto report = audit::judge(read(object.document.dump()));
    CHECK(create(object).warnings().ends_with(
        "use " + report.findings.at(0).fields["size"].get<std::string>()));
  }
}

}  // namespace shm_injector::advice
