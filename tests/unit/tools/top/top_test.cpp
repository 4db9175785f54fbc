#include <catch2/catch_test_macros.hpp>

#include "cluster/object_readers.h"
#include "formats/df.h"
#include "tools/top/targets.h"
#include "unit/cluster/listings.h"
#include "unit/objects.h"

namespace shm_injector::top {
namespace {

using namespace testing;

std::vector<Target> targets_of(const Object& object) {
  JsonParser parser;
  const JsonView pod = parser.parse(object.document.dump()).value();
  return targets_in(pod, cluster::read_pod(pod), {});
}

Names volumes_of(const Object& object) {
  Names names;
  for (const auto& target : targets_of(object)) names.push_back(target.volume);
  return names;
}

Object with_volume(const std::string& name, const std::string& size, const std::string& limit) {
  return pod(limit, mounting(name)).volumes({memory_volume(name, size)});
}

/// `around` is what could be read of the cluster.
std::string advice_for(Object object, Bytes size, const std::string& around) {
  object.document["metadata"]["namespace"] = "team";
  Target target = targets_of(object).back();
  target.state.size = target.state.used = size;
  auto snapshot = around.empty() ? cluster::Snapshot{} : read(around);
  return finding_of(target, advice::Webhooks(snapshot), {}).cure.text;
}

}  // namespace

TEST_CASE("top: only a pod's own memory at /dev/shm gets a row") {
  CHECK(volumes_of(with_volume("any", "1Gi", "8Gi")) == Names{"any"});
  CHECK(volumes_of(pod()) == Names{""});
  CHECK(volumes_of(pod().with_spec({{"hostIPC", true}})).empty());
  CHECK(volumes_of(pod("8Gi", mounting("dshm", "/tmp")).volumes({memory_volume("dshm")})) ==
        Names{""});
  const json on_disk = {{"name", "dshm"}, {"emptyDir", json::object()}};
  CHECK(volumes_of(pod("8Gi", mounting("dshm")).volumes({on_disk})).empty());
}

TEST_CASE("top: the annotation is suggested only where the webhook would obey it") {
  const auto authors = with_volume("dshm", "1Gi", "8Gi");
  const std::string edit = R"(Set the sizeLimit of volume "dshm" to 4Gi)";
  CHECK(advice_for(authors, kGi, installation())
            .starts_with("Set the annotation shm-injector.io/size: 4Gi"));
  CHECK(advice_for(authors, kGi, installation("size: {max: 1Gi}", "")).starts_with(edit));
  CHECK(advice_for(authors, kGi, installation("mode: report")).starts_with(edit));
  CHECK(advice_for(authors, kGi, "").starts_with(edit));
  CHECK(
      advice_for(authors.annotated(keys::kInject, "false"), kGi, installation()).starts_with(edit));

  const auto second = authors
                          .containers({container("main", "16Gi", mounting("first")),
                                       container("other", "8Gi", mounting("dshm"))})
                          .volumes({memory_volume("first"), memory_volume("dshm", "1Gi")});
  CHECK(advice_for(second, kGi, installation()).starts_with(edit));
}

TEST_CASE("top: a pod that asks by label is told to change the label") {
  const auto asking = with_volume("shm-injector", "1Gi", "8Gi").labelled(keys::kSize, "1Gi");
  CHECK(advice_for(asking, kGi, installation())
            .starts_with("Set the label shm-injector.io/size: 4Gi"));
}

TEST_CASE("top: advice names what bounds the size") {
  const auto ours = with_volume("shm-injector", "1Gi", "8Gi");
  CHECK(advice_for(ours, kGi, installation("size: {max: 1Gi}"))
            .contains("raise size.max from 1Gi to 4Gi"));
  CHECK(advice_for(ours, kGi, "").contains("size.max could not be read"));
  CHECK(advice_for(with_volume("dshm", "", "1Gi"), kGi, "").contains("limit must grow first"));
  CHECK(advice_for(with_volume("dshm", "", ""), kGi, "").contains("as large as its node"));
}

TEST_CASE("top: a sandbox is known by its runtime class") {
  const auto under = [](const char* name) {
    return targets_of(with_volume("a", "1Gi", "8Gi").with_spec({{"runtimeClassName", name}})).at(0);
  };
  CHECK((under("kata-qemu").is_sandboxed() && under("gvisor").is_sandboxed()));
  CHECK_FALSE(under("nvidia").is_sandboxed());
}

TEST_CASE("top: df's output is read, and anything else is unknown") {
  const std::string head = "Filesystem     1024-blocks  Used Available Capacity Mounted on\n";
  const auto usage = read_df(head + "tmpfs    65536 20480     45056      32% /dev/shm\n").value();
  CHECK(usage.used == 20 * kMi);
  CHECK(usage.size == 64 * kMi);
  CHECK_FALSE(read_df(""));
  CHECK_FALSE(read_df(head));
  CHECK_FALSE(read_df(head + "tmpfs 0 0 0 - /dev/shm\n"));
}

}  // namespace shm_injector::top
