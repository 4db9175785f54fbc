#include "shm_injector/mps.h"

#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

mps::Nodes one_mps_node(std::vector<mps::Taint> taints = {}) {
  mps::Nodes nodes;
  nodes.put({.name = "shared",
             .labels = {{"nvidia.com/mps.capable", "true"}, {"pool", "a"}, {"memory", "80"}},
             .taints = std::move(taints),
             .resources = {"nvidia.com/gpu"}});
  return nodes;
}

Object gpu_pod(const std::string& spec = "{}", int count = 1) {
  return pod("8Gi", requesting("nvidia.com/gpu", count)).with_spec(json::parse(spec));
}

std::string with_terms(const std::string& terms) {
  return R"({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
            {"nodeSelectorTerms": [)" +
         terms + "]}}}}";
}

std::string term(const std::string& key, const std::string& op, const std::string& value) {
  const json test = {{"key", key}, {"operator", op}, {"values", {value}}};
  return json{{key == "metadata.name" ? "matchFields" : "matchExpressions", {test}}}.dump();
}

bool could_land(const Object& object, const mps::Nodes& nodes = one_mps_node()) {
  return !nodes.find_for(object.read()).empty();
}

}  // namespace

TEST_CASE("MPS serves only a pod that asks for one of the GPUs that the node offers") {
  CHECK(could_land(gpu_pod()));
  CHECK_FALSE(could_land(gpu_pod("{}", 2)));
  CHECK_FALSE(could_land(pod()));
  CHECK_FALSE(could_land(pod("8Gi", requesting("nvidia.com/gpu.shared", 1))));
  CHECK_FALSE(could_land(gpu_pod(), {}));
  Workload workload = gpu_pod().read();
  workload.mps_node = "shared";
  CHECK(decide(workload, {}).reason == Reason::kMps);
}

TEST_CASE("a pod's placement can rule an MPS node out") {
  for (const std::string& spec :
       Names{R"({"nodeName": "shared"})", R"({"nodeSelector": {"pool": "a"}})",
             with_terms(term("pool", "In", "b") + ',' + term("memory", "Gt", "79")),
             with_terms(term("metadata.name", "In", "shared"))}) {
    CAPTURE(spec);
    CHECK(could_land(gpu_pod(spec)));
  }
  for (const std::string& spec :
       Names{R"({"nodeName": "other"})", R"({"nodeSelector": {"pool": "b"}})",
             with_terms(term("nvidia.com/mps.capable", "NotIn", "true")),
             with_terms(term("memory", "Lt", "80")),
             with_terms(term("metadata.name", "NotIn", "shared"))}) {
    CAPTURE(spec);
    CHECK_FALSE(could_land(gpu_pod(spec)));
  }
}

TEST_CASE("a lasting taint rules it out, unless the pod tolerates it or may come to") {
  const auto tainted = one_mps_node({{"team", "a", "NoSchedule"}});
  CHECK_FALSE(could_land(gpu_pod(), tainted));
  CHECK_FALSE(could_land(gpu_pod(R"({"tolerations": [{"key": "team", "value": "b"}]})"), tainted));
  CHECK(could_land(gpu_pod(R"({"tolerations": [{"key": "team", "value": "a"}]})"), tainted));
  CHECK(could_land(gpu_pod(R"({"tolerations": [{"operator": "Exists"}]})"), tainted));
  CHECK(could_land(gpu_pod(R"({"schedulingGates": [{"name": "queue"}]})"), tainted));
  CHECK(could_land(gpu_pod(), one_mps_node({{"team", "a", "PreferNoSchedule"}})));
  CHECK(could_land(gpu_pod(),
                   one_mps_node({{"node.kubernetes.io/unschedulable", "", "NoSchedule"}})));
}

TEST_CASE("nodes that share their labels do not depend on each other") {
  mps::Nodes nodes;
  for (const std::string name : {"a", "b", "c"})
    nodes.put({.name = name, .labels = {{"host", name}, {"pool", "shared"}}});
  nodes.erase("a");
  nodes.erase("b");
  CHECK(could_land(gpu_pod(R"({"nodeSelector": {"host": "c", "pool": "shared"}})"), nodes));
  CHECK_FALSE(could_land(gpu_pod(R"({"nodeSelector": {"host": "a"}})"), nodes));
}

TEST_CASE("a node that changes or goes leaves nothing behind") {
  mps::Nodes nodes = one_mps_node();
  nodes.put({.name = "shared", .labels = {{"pool", "b"}}});
  CHECK_FALSE(could_land(gpu_pod(R"({"nodeSelector": {"pool": "a"}})"), nodes));
  CHECK(could_land(gpu_pod(R"({"nodeSelector": {"pool": "b"}})"), nodes));
  nodes.erase("shared");
  CHECK_FALSE(could_land(gpu_pod(), nodes));
}
