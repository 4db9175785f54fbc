#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

constexpr std::string_view kPrebuilt = "kueue.x-k8s.io/prebuilt-workload-name";

std::string main_of(const std::vector<json>& containers) {
  return create(pod().containers(containers)).decision.main_container;
}

json required_affinity(const std::string& key, const std::string& op, const Names& values) {
  const json expression = {{"key", key}, {"operator", op}, {"values", values}};
  const json terms = json::array({{{"matchExpressions", json::array({expression})}}});
  return {
      {"affinity",
       {{"nodeAffinity",
         {{"requiredDuringSchedulingIgnoredDuringExecution", {{"nodeSelectorTerms", terms}}}}}}}};
}

}  // namespace

TEST_CASE("our label or size annotation marks a workload, in any case and spacing") {
  const Object plain = pod().unmarked();
  CHECK(create(plain).reason() == "not-ml");
  CHECK(create(plain.labelled(keys::kWorkload, " ML ")).reason() == "added");
  CHECK(create(plain.labelled(keys::kWorkload, "web")).reason() == "not-ml");
  CHECK(create(plain.annotated(keys::kSize, "1Gi")).reason() == "added");
}

TEST_CASE("selectors and the two switches widen the match") {
  using enum LabelRequirement::Operator;
  const LabelSelector selector{
      {{"team", kIn, {"a", "b"}}, {"tier", kNotIn, {"web"}}, {"skip", kDoesNotExist}}};
  const Rules rules{.match = {.selectors = {selector}}};
  const Object team = pod().unmarked().labelled("team", "b");
  CHECK(create(team, rules).reason() == "added");
  CHECK(create(team.labelled("tier", "web"), rules).reason() == "not-ml");
  CHECK(create(team.labelled("skip", ""), rules).reason() == "not-ml");
  CHECK(create(team, {.match = {.all = true}}).reason() == "added");

  const Rules accelerators{.match = {.accelerators = true}};
  const Object holder = pod("8Gi", requesting("nvidia.com/gpu", 1)).unmarked();
  CHECK(create(holder).reason() == "not-ml");
  CHECK(create(holder, accelerators).reason() == "added");
  CHECK(create(pod("", requesting("nvidia.com/gpu", "0")).unmarked(), accelerators).reason() ==
        "not-ml");
  CHECK(create(pod("", requesting("vpc.amazonaws.com/efa", 1)).unmarked(), accelerators).reason() ==
        "not-ml");
}

TEST_CASE("what is left alone gets no patch at all, and its own reason") {
  json bidirectional = mounting("dev", "/dev/");
  bidirectional["volumeMounts"][0]["mountPropagation"] = "Bidirectional";
  const std::vector<std::pair<std::string, Object>> rows = {
      {"opted-out", pod().labelled(keys::kInject, "false")},
      {"opted-out", pod().annotated(keys::kInject, " False ").annotated(keys::kSize, "1Gi")},
      {"opted-out", pod().labelled(keys::kInject, "true").annotated(keys::kInject, "false")},
      {"host-ipc", pod().with_spec({{"hostIPC", true}})},
      {"windows", pod().with_spec({{"os", {{"name", "windows"}}}})},
      {"windows", pod().with_spec({{"nodeSelector", {{"kubernetes.io/os", "windows"}}}})},
      {"windows",
       pod()
           .with_spec({{"nodeSelector", {{"kubernetes.io/os", "windows"}}}})
           .with_spec(required_affinity("kubernetes.io/os", "In", {"linux", "windows"}))},
      {"mirror-pod", pod().annotated("kubernetes.io/config.mirror", "hash")},
      {"mps", pod().with_spec({{"nodeSelector", {{"nvidia.com/mps.capable", "true"}}}})},
      {"mps", pod().with_spec(required_affinity("nvidia.com/gpu.sharing-strategy", "In", {"mps"}))},
      {"device-at-shm",
       pod("8Gi", json::parse(R"({"volumeDevices": [{"devicePath": "/dev/shm/"}]})"))},
      {"dev-propagation", pod("8Gi", bidirectional)},
      {"excluded-runtime-class", pod().with_spec({{"runtimeClassName", "gvisor"}})},
      {"excluded-runtime-class", pod().with_spec({{"runtimeClassName", "gke-gvisor-gpu"}})},
      {"excluded-runtime-class", pod().with_spec({{"runtimeClassName", "nvidia-runsc"}})},
      {"signed-policy", pod().annotated("io.katacontainers.config.agent.policy", "cG9saWN5")},
      {"signed-policy", pod().annotated("io.katacontainers.config.hypervisor.cc_init_data", "a")},
      {"prebuilt-workload", pod().labelled(kPrebuilt, "w")},
      {"prebuilt-workload", pod().annotated(kPrebuilt, "w")},
      {"no-containers", pod().containers({})},
  };
  for (const auto& [reason, object] : rows) {
    const Result result = create(object);
    CHECK(result.reason() == reason);
    CHECK(result.object.document == object.document);
    CHECK_FALSE(result.decision.sentence.empty());
  }
}

TEST_CASE("what only looks like an exclusion is patched") {
  for (const Object& object :
       {pod().with_spec(required_affinity("nvidia.com/mps.capable", "NotIn", {"true"})),
        pod().with_spec(required_affinity("kubernetes.io/os", "In", {"linux", "windows"})),
        pod().with_spec({{"hostIPC", false}}), pod("8Gi", mounting("dev", "/dev")),
        pod().with_spec({{"runtimeClassName", "kata-qemu"}}),
        pod().labelled(kPrebuilt, "w").annotated("kueue.x-k8s.io/pod-group-name", "g"),
        pod("8Gi", mounting("cache", "/dev/shm/cache"))}) {
    CHECK(create(object).reason() == "added");
  }
}

TEST_CASE("the admin excludes pods by resource and by runtime class") {
  const Rules rules{.exclude = {.resources = {"nvidia.com/gpu.*"}, .runtime_classes = {"kata*"}}};
  const json shared = requesting("nvidia.com/gpu.shared", 1);
  CHECK(create(pod("8Gi", shared)).reason() == "added");
  CHECK(create(pod("8Gi", shared), rules).reason() == "excluded-resource");
  CHECK(
      create(pod().with_spec({{"initContainers", {container("a", "", shared)}}}), rules).reason() ==
      "excluded-resource");
  CHECK(create(pod("8Gi", requesting("nvidia.com/gpu.shared", 0)), rules).reason() == "added");
  CHECK(create(pod("8Gi", requesting("nvidia.com/gpu", 1)), rules).reason() == "added");
  CHECK(create(pod().with_spec({{"runtimeClassName", "kata-qemu"}}), rules).reason() ==
        "excluded-runtime-class");
  CHECK(create(pod().with_spec({{"runtimeClassName", "gvisor"}}), rules).reason() == "added");
  CHECK(create(pod(), {.exclude = {.runtime_classes = {"*"}}}).reason() == "added");

  const Object running = create(notebook("8Gi", shared)).object;
  CHECK(update(running, notebook("8Gi", shared), rules).object.spec() == running.spec());
}

TEST_CASE("with hostIPC, a pod is judged by its own volume, and gets no mount") {
  const auto with_own = [](const std::string& name, const std::string& size) {
    return create(
        pod()
            .containers({container("main", "8Gi", mounting(name)), container("logs", "1Gi")})
            .volumes({memory_volume(name, size)})
            .with_spec({{"hostIPC", true}}));
  };
  CHECK(with_own("dshm", "1Gi").reason() == "author-sized");
  CHECK(with_own("dshm", "").object.shm() == Names{"main=dshm:8128Mi"});
  CHECK(with_own("shm-injector", "1Gi").object.shm() == Names{"main=shm-injector:1Gi"});
}

TEST_CASE("a selector is read as people write it for kubectl") {
  CHECK(parse_selector("a == b, c!=d, !e").matches({{"a", "b"}}));
  CHECK_FALSE(parse_selector("a=b,c").matches({{"a", "b"}}));
  CHECK(parse_selector("").matches({}));
}

TEST_CASE("the main container") {
  const json gpu = requesting("nvidia.com/gpu", 1);
  CHECK(main_of({container("a", "64Gi"), container("b", "1Gi", gpu)}) == "b");
  CHECK(main_of({container("a", "2Gi", gpu), container("b", "4Gi", gpu)}) == "b");
  CHECK(main_of({container("a", "2Gi"), container("b", "4Gi")}) == "b");
  CHECK(main_of({container("a", "2Gi"), container("b", "", requesting("memory", "4Gi"))}) == "b");
  CHECK(main_of({container("a", "4Gi"), container("b", "4096Mi")}) == "a");
  CHECK(main_of({container("a", ""), container("b", "1Gi")}) == "a");
  CHECK(main_of({container("a", ""), container("b", "1025Mi")}) == "b");
  CHECK(main_of({container("a", ""), container("b", "", gpu)}) == "b");
  CHECK(main_of({container("wait", "2Gi"), container("a", ""), container("b", "1Gi")}) == "a");
  CHECK(main_of({container("istio-proxy", "1Gi"), container("wait", "2Gi")}) == "wait");
  for (const char* helper : {"istio-proxy", "linkerd-proxy", "queue-proxy", "oauth-proxy",
                             "kube-rbac-proxy", "vault-agent", "wait", "gke-gcsfuse-sidecar"}) {
    CHECK(main_of({container(helper, "64Gi"), container("a", "1Gi")}) == "a");
  }
  const json init = json::array({container("init", "64Gi")});
  CHECK(create(pod().with_spec({{"initContainers", init}})).size() == "4Gi");
}
