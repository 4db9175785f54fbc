#include <random>
#include <set>

#include "shm_injector/selection.h"
#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

constexpr unsigned kCases = 1500;

/// Random valid workloads, drawn from few enough values that the interesting ones collide.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Object object(bool is_notebook) {
    const Names volumes = {"dshm", "shm-injector", "shm-injector-2", "data"};
    Object result = is_notebook ? notebook() : pod();
    std::vector<json> listed;
    for (const auto& name : volumes) {
      if (one_in(3))
        listed.push_back(one_in(4) ? json{{"name", name}, {"nfs", json::object()}}
                                   : memory_volume(name, size()));
    }
    if (!listed.empty() || one_in(2)) result = result.volumes(listed);
    result = result.containers(containers({"main", "logs", "istio-proxy"}, listed));
    if (one_in(3))
      result = result.with_spec({{"initContainers", containers({"fetch", "warm"}, listed)}});
    if (one_in(4))
      result = result.annotated(keys::kSize, pick({"1Gi", "75%", "lots", "900Gi", "32m"}));
    if (one_in(4)) {
      result = result.annotated(
          keys::kApplied, pick({"added ", "capped ", "resized "}) + pick(volumes) + ' ' + size());
    }
    if (!is_notebook && one_in(8)) result = result.with_spec({{"hostIPC", true}});
    if (!is_notebook && one_in(5)) result = result.labelled("notebook-name", "lab");
    return result;
  }

  Rules rules() {
    Rules result{.size = {.percent = Percent(1 + static_cast<int>(random_() % 100))}};
    if (one_in(4)) result.size.min = kGi + 1;
    if (one_in(4)) result.size.max = 3 * kGi;
    if (one_in(6)) result.existing = Existing::kKeep;
    return result;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string pick(const Names& choices) { return choices.at(random_() % choices.size()); }
  std::string size() { return pick({"", "1Gi", "1G", "64Gi"}); }

  std::vector<json> containers(const Names& names, const std::vector<json>& volumes) {
    std::vector<json> list;
    for (const auto& name : names) {
      if (!list.empty() && one_in(2)) continue;
      const auto limit =
          one_in(4) ? "" : std::to_string(1 + (random_() % 5000)) + pick({"Ki", "Mi", "M", "Gi"});
      json each = container(name, limit, one_in(8) ? requesting("nvidia.com/gpu", 2) : json());
      if (!volumes.empty() && one_in(2)) {
        each = merged(each, mounting(volumes.at(random_() % volumes.size())["name"],
                                     pick({"/dev/shm", "/dev/shm/", "/data"})));
      }
      if (one_in(3))
        each["env"] = {{{"name", pick({"A", "TMPDIR", "JOBLIB_TEMP_FOLDER"})}, {"value", "/a"}}};
      list.push_back(each);
    }
    return list;
  }

  std::mt19937 random_;
};

/// What is left once the fields that we may write are taken out.
json without_our_fields(const Object& object, const Object& original) {
  json document = object.document;
  json& annotations = document["metadata"]["annotations"];
  if (annotations.is_null()) annotations = json::object();
  annotations.erase(std::string(keys::kApplied));
  annotations.erase(std::string(keys::kReason));
  annotations.erase(std::string(keys::kManifestSize));
  annotations.erase(std::string(keys::kBackupExcludes));
  const auto cut_to = [](json& list, const json& owner, const char* field) {
    const auto length = owner.value(field, json::array()).size();
    if (list.is_null()) list = json::array();
    CHECK(list.size() <= length + 1);
    if (list.size() > length) list.erase(length);
  };
  json& spec = document[object.spec_pointer()];
  const json before = original.spec();
  cut_to(spec["volumes"], before, "volumes");
  for (json& volume : spec["volumes"]) {
    if (volume.contains("emptyDir")) volume["emptyDir"].erase("sizeLimit");
  }
  for (const char* list : {"initContainers", "containers"}) {
    for (std::size_t i = 0; i < spec[list].size(); ++i) {
      cut_to(spec[list][i]["volumeMounts"], before[list][i], "volumeMounts");
      if (object.kind == WorkloadKind::kPod) cut_to(spec[list][i]["env"], before[list][i], "env");
    }
  }
  return document;
}

void check_is_valid(const Workload& workload) {
  std::set<std::string> names;
  for (const auto& volume : workload.volumes) CHECK(names.insert(volume.name).second);
  for (const auto& each : workload.containers) {
    std::set<std::string> paths;
    for (const auto& mount : each.mounts) {
      CHECK((names.contains(mount.volume) && paths.insert(mount.path).second));
    }
  }
}

void check_is_safe(Bytes size, const Workload& workload, const Rules& rules) {
  CHECK((size > 0 && size % kMi == 0));
  if (const auto limit = workload.memory_limit_of(*find_main_container(workload, rules))) {
    CHECK(size <= *limit - (32 * kMi) - (*limit / 256));
  }
}

}  // namespace

TEST_CASE("a patch applies, changes only our fields, stays under the ceiling and is final") {
  std::set<Reason> seen;
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Generator generate(seed);
    const Object object = generate.object(/*is_notebook=*/seed % 2 == 0);
    const Rules rules = generate.rules();
    CAPTURE(seed, object.document.dump());
    const auto [decision, patched] = create(object, rules);
    seen.insert(decision.reason);
    CHECK(without_our_fields(patched, object) == without_our_fields(object, object));
    check_is_valid(patched.read());
    if (decision.changes.volume || decision.changes.size) {
      check_is_safe(decision.size.value(), patched.read(), rules);
    }
    CHECK(decide(patched.read(), rules).changes.empty());
  }
  // The generator must reach every outcome for a volume, or the checks above prove too little.
  using enum Reason;
  CHECK(seen == std::set{kAdded, kCapped, kResized, kMounted, kUpToDate, kTooSmall, kAuthorSized,
                         kUncappedNoLimit, kUncappedShared, kUncappedKept, kOtherVolume, kHostIpc});
}

TEST_CASE("applying the manifest of a running notebook again leaves its spec as it is") {
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Generator generate(seed);
    const Object manifest = generate.object(/*is_notebook=*/true);
    CAPTURE(seed, manifest.document.dump());
    const Object running = create(manifest, generate.rules()).object;
    CHECK(update(running, manifest, generate.rules()).object.spec() == running.spec());
  }
}

TEST_CASE("any update of a notebook stays valid, and its second pass is empty") {
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Generator generate(seed);
    const json same_limit = {{"resources", {{"limits", {{"memory", "64Mi"}}}}}};
    const json extra = seed % 2 == 0 ? same_limit : json::object();
    const Object before = create(generate.object(/*is_notebook=*/true)).object.with_spec(extra);
    const Object after = generate.object(/*is_notebook=*/true).with_spec(extra);
    CAPTURE(seed, before.document.dump(), after.document.dump());
    const Object patched = update(before, after).object;
    check_is_valid(patched.read());
    CHECK(update(before, patched).decision.changes.empty());
  }
}
