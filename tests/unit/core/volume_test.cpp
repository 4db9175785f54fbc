#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

Object with_dshm(const std::string& size, const std::string& limit = "8Gi") {
  return pod(limit, mounting("dshm")).volumes({memory_volume("dshm", size)});
}

Object with_ours(const std::string& size, const std::string& limit = "8Gi") {
  return pod(limit, mounting("shm-injector")).volumes({memory_volume("shm-injector", size)});
}

}  // namespace

TEST_CASE("a new volume is mounted in every container that has no /dev/shm") {
  const json init =
      json::array({container("init", ""), container("sidecar", "", {{"restartPolicy", "Always"}})});
  const Result result =
      create(pod()
                 .containers({container("main", "8Gi"),
                              container("own", "", mounting("mine", "/dev//shm/"))})
                 .volumes({memory_volume("mine", "1Gi")})
                 .with_spec({{"initContainers", init}}));
  CHECK(result.object.shm() == Names{"init=shm-injector:4Gi", "sidecar=shm-injector:4Gi",
                                     "main=shm-injector:4Gi", "own=mine:1Gi"});
  CHECK(result.object.annotation(keys::kApplied) == "added shm-injector 4Gi");
  CHECK(result.object.annotation(keys::kReason) ==
        R"(50% of the 8Gi memory limit of container "main")");
}

TEST_CASE("our name gets a number if something unrelated has it") {
  const Object taken =
      pod("8Gi", mounting("shm-injector-2", "/claim")).volumes({memory_volume("shm-injector")});
  const Result result = create(taken);
  CHECK(result.object.shm() == Names{"main=shm-injector-3:4Gi"});
  CHECK(create(result.object).reason() == "up-to-date");
}

TEST_CASE("ours is mounted in containers that came later, and never added twice") {
  const Object first = create(pod()).object;
  const Result result =
      create(first.containers({first.spec()["containers"][0], container("istio-proxy", "")}));
  CHECK(result.reason() == "mounted");
  CHECK(result.object.shm() == Names{"main=shm-injector:4Gi", "istio-proxy=shm-injector:4Gi"});

  const Result larger =
      create(first.containers({first.spec()["containers"][0], container("big", "32Gi")}));
  CHECK(larger.reason() == "resized");
  CHECK(larger.object.shm() == Names{"main=shm-injector:16Gi", "big=shm-injector:16Gi"});
}

TEST_CASE("ours is worked out again only while it is the one in applied") {
  const Object grown = with_ours("4Gi", "16Gi");
  const Result result = create(grown.annotated(keys::kApplied, "added shm-injector 4Gi"));
  CHECK(result.size() == "8Gi");
  CHECK(result.object.annotation(keys::kApplied) == "added shm-injector 8Gi");
  CHECK(create(grown).reason() == "author-sized");
  CHECK(create(grown.annotated(keys::kApplied, "added shm-injector 2Gi")).reason() ==
        "author-sized");
}

TEST_CASE("ours that lost its mounts is used again") {
  const Result result = create(create(pod()).object.containers({container("main", "8Gi")}));
  CHECK(result.object.shm() == Names{"main=shm-injector:4Gi"});
  CHECK(result.object.spec()["volumes"].size() == 1);
}

TEST_CASE(
    "a Memory emptyDir with no size is capped at the ceiling, and the cap follows the limit") {
  const Result capped = create(with_dshm(""));
  CHECK(capped.reason() == "capped");
  CHECK(capped.object.annotation(keys::kApplied) == "capped dshm 8128Mi");
  CHECK(create(with_dshm("0")).size() == "8128Mi");
  CHECK(create(with_dshm(""), {.size = {.max = kGi}}).size() == "8128Mi");
  CHECK(create(capped.object.containers({container("main", "64Gi", mounting("dshm"))})).size() ==
        "65248Mi");
  CHECK(create(capped.object.volumes({memory_volume("dshm", "1Gi")})).reason() == "author-sized");
}

TEST_CASE("a pod whose containers never restart needs no cap") {
  const Object once = with_dshm("").with_spec({{"restartPolicy", "Never"}});
  CHECK(create(once).reason() == "uncapped-no-restart");
  CHECK(create(once).object.document == once.document);
  CHECK(create(once).warnings().empty());
  CHECK(create(once.volumes({memory_volume("dshm", "8Gi")})).warnings().empty());
  CHECK(create(once.with_spec({{"restartPolicy", "OnFailure"}})).reason() == "capped");
  const json sidecar = container("side", "", {{"restartPolicy", "Always"}});
  CHECK(create(once.with_spec({{"initContainers", {sidecar}}})).reason() == "capped");
  const json rules = json::parse(R"({"restartPolicy": "Never", "restartPolicyRules": [{}]})");
  CHECK(create(once.containers({container("main", "8Gi", merged(mounting("dshm"), rules))}))
            .reason() == "capped");
}

TEST_CASE("nor does a volume that a helper with a limit of its own mounts") {
  const auto with_helper = [](const std::string& limit) {
    return create(with_dshm("").containers({container("main", "8Gi", mounting("dshm")),
                                            container("istio-proxy", limit, mounting("dshm"))}));
  };
  CHECK(with_helper("1Gi").reason() == "uncapped-shared");
  CHECK(with_helper("1Gi").warnings().empty());
  CHECK(with_helper("").reason() == "capped");
}

TEST_CASE("a cap changes no mount") {
  const Object object =
      with_dshm("").containers({container("main", "8Gi", mounting("dshm")), container("logs", "")});
  CHECK(create(object).object.shm() == Names{"main=dshm:8128Mi"});
}

TEST_CASE("a volume that cannot be capped is left, with a warning") {
  const auto shared_with = [](const std::string& name) {
    return create(with_dshm("").containers({container("main", "8Gi", mounting("dshm")),
                                            container(name, "1Gi", mounting("dshm", "/shm"))}));
  };
  CHECK(shared_with("loader").reason() == "uncapped-shared");
  CHECK_THAT(shared_with("loader").warnings(), ContainsSubstring(R"("loader" mounts it too)"));
  CHECK(create(with_dshm("", "")).reason() == "uncapped-no-limit");
  CHECK_THAT(create(with_dshm("", "")).warnings(), ContainsSubstring("has no memory limit"));
  const Result kept = create(with_dshm(""), {.existing = Existing::kKeep});
  CHECK(kept.reason() == "uncapped-kept");
  CHECK(kept.size() == "no patch");
}

TEST_CASE("a cap of ours that can no longer be moved is not passed over in silence") {
  const Object shrunk = with_dshm("8128Mi", "2Gi").annotated(keys::kApplied, "capped dshm 8128Mi");
  const Result shared = create(shrunk.containers(
      {shrunk.spec()["containers"][0], container("loader", "1Gi", mounting("dshm"))}));
  CHECK_THAT(shared.warnings(),
             ContainsSubstring("stays at 8128Mi") && ContainsSubstring("is not under the 2Gi"));
  CHECK_THAT(create(shrunk, {.existing = Existing::kKeep}).warnings(),
             ContainsSubstring("is not under the 2Gi"));
}

TEST_CASE("an author's size is left, with a warning if it is dangerous") {
  for (const char* size : {"1Gi", "8Gi", "1G"}) CHECK(create(with_dshm(size)).size() == "no patch");
  CHECK(create(with_dshm("1Gi")).warnings().empty());
  CHECK_THAT(create(with_dshm("8Gi")).warnings(), ContainsSubstring("use 8128Mi or less"));
  CHECK_THAT(create(with_dshm("1G")).warnings(),
             ContainsSubstring("not page-aligned") && ContainsSubstring("use 953Mi"));
}

TEST_CASE("any other volume is left, with a warning if it is on disk or read-only") {
  const Object mounted = pod("8Gi", mounting("other")).annotated(keys::kSize, "1Gi");
  const Result host =
      create(mounted.volumes({{{"name", "other"}, {"hostPath", {{"path", "/dev/shm"}}}}}));
  CHECK(host.reason() == "other-volume");
  CHECK(host.size() == "no patch");
  CHECK(host.warnings().empty());
  CHECK(create(mounted).reason() == "other-volume");
  CHECK_THAT(
      create(mounted.volumes({{{"name", "other"}, {"emptyDir", json::object()}}})).warnings(),
      ContainsSubstring("on disk"));

  json read_only = mounting("dshm");
  read_only["volumeMounts"][0]["readOnly"] = true;
  CHECK_THAT(create(with_dshm("1Gi").containers({container("main", "8Gi", read_only)})).warnings(),
             ContainsSubstring("read-only"));
}

TEST_CASE("the size annotation sets the size of any Memory emptyDir") {
  for (const Object& object :
       {with_dshm(""), with_dshm("", ""), with_dshm("1Gi"), with_ours("1Gi")}) {
    const Result result =
        create(object.annotated(keys::kSize, "2Gi"), {.existing = Existing::kKeep});
    CHECK(result.reason() == "resized");
    CHECK(result.size() == "2Gi");
  }
  const Object resized = create(with_dshm("1Gi").annotated(keys::kSize, "2Gi")).object;
  CHECK(resized.annotation(keys::kApplied) == "resized dshm 2Gi");
  CHECK(create(resized.annotated(keys::kSize, nullptr)).object.annotation(keys::kApplied) ==
        "capped dshm 8128Mi");
}

TEST_CASE("in a Notebook's Pod, stale annotations never change a size that is there") {
  const auto stale = [](const Object& object) {
    return create(object.labelled("notebook-name", "lab")
                      .annotated(keys::kSize, "1Gi")
                      .annotated(keys::kApplied, "added shm-injector 6Gi"));
  };
  CHECK(stale(with_ours("6Gi")).reason() == "up-to-date");
  CHECK(stale(with_dshm("6Gi")).size() == "no patch");
  CHECK(stale(with_dshm("6Gi", "1Gi")).size() == "no patch");
  CHECK(stale(with_ours("2Gi", "1Gi")).size() == "988Mi");
  // The volume in `applied` has left the spec, so the notebook no longer asks for a size.
  CHECK(stale(with_dshm("")).size() == "8128Mi");
  CHECK(stale(pod()).size() == "4Gi");
}

TEST_CASE("a Notebook's Pod is held under joblib's threshold for what a PodDefault gave it") {
  json fields = json::parse(R"({"envFrom": [{"configMapRef": {"name": "a"}}]})");
  fields["volumeMounts"] = {mounting("shm-injector")["volumeMounts"][0],
                            mounting("home", "/home")["volumeMounts"][0]};
  const Object its_pod = with_ours("4Gi")
                             .containers({container("main", "8Gi", fields)})
                             .labelled("notebook-name", "lab")
                             .annotated(keys::kApplied, "added shm-injector 4Gi");
  CHECK(create(its_pod).size() == "1907Mi");
}

TEST_CASE("a marking of the author's kind leaves no trace of us") {
  const Object object = applied_to(pod(), decide(pod().read(), {}, {"dshm", false})).object;
  CHECK(object.shm() == Names{"main=dshm:4Gi"});
  CHECK(object.document["metadata"] == pod().document["metadata"]);
  CHECK(create(object).reason() == "author-sized");
}

TEST_CASE("an unsized volume that also backs another path is left, with a warning") {
  json mounts = mounting("v");
  mounts["volumeMounts"].push_back({{"name", "v"}, {"mountPath", "/tmp"}, {"subPath", "tmp"}});
  const Result result = create(pod("8Gi", mounts).volumes({memory_volume("v")}));
  CHECK(result.reason() == "uncapped-shared");
  CHECK(result.warnings().contains(R"(was not capped, as it also backs "/tmp")"));
}

TEST_CASE("working our volume out again never gives less than no volume would") {
  const Object patched = create(pod("8Gi")).object;
  const auto lowered_to = [&](const char* limit) {
    return create(patched.containers({container("main", limit, mounting("shm-injector"))})).size();
  };
  CHECK(lowered_to("200Mi") == "100Mi");
  CHECK(lowered_to("100Mi") == "64Mi");
  CHECK(lowered_to("60Mi") == "27Mi");
}

TEST_CASE("the size is read from a label too, and the annotation wins") {
  const Object plain = pod().labelled(keys::kWorkload, "web");
  CHECK(create(plain.labelled(keys::kSize, "1.5Gi")).object.shm() ==
        Names{"main=shm-injector:1536Mi"});
  CHECK(create(with_dshm("1Gi").labelled(keys::kSize, "6g")).object.shm() ==
        Names{"main=dshm:6Gi"});
  CHECK(create(plain.labelled(keys::kSize, "1Gi").annotated(keys::kSize, "25%")).object.shm() ==
        Names{"main=shm-injector:2Gi"});
  for (const Object& bad : {plain.labelled(keys::kSize, "lots"),
                            plain.labelled(keys::kSize, "1Gi").annotated(keys::kSize, "lots")}) {
    const Result result = create(bad);
    CHECK(result.object.shm() == Names{"main=shm-injector:4Gi"});
    CHECK_THAT(result.warnings(),
               ContainsSubstring(R"(shm-injector.io/size "lots" is not a size)"));
  }
}

TEST_CASE("existing: raise lifts a hard-coded size to the derived one, and lowers none") {
  const Rules raising{.existing = Existing::kRaise};
  const auto shm = [&](const Object& object) { return create(object, raising).object.shm(); };
  CHECK(create(with_dshm("256M")).reason() == "author-sized");
  CHECK(shm(with_dshm("256M")) == Names{"main=dshm:4Gi"});
  CHECK(create(with_dshm("6Gi"), raising).reason() == "author-sized");
  CHECK(create(with_dshm("16Gi"), raising).reason() == "author-sized");
  CHECK(shm(with_dshm("")) == Names{"main=dshm:8128Mi"});
  CHECK(shm(with_dshm("2Gi").annotated(keys::kSize, "1Gi")) == Names{"main=dshm:1Gi"});
  CHECK(shm(with_dshm("1Gi").labelled("notebook-name", "lab")) == Names{"main=dshm:1Gi"});
  CHECK(create(with_dshm("1Gi"), {.size = {.max = 3 * kGi}, .existing = Existing::kRaise})
            .object.shm() == Names{"main=dshm:3Gi"});

  const json twice = {
      {"volumeMounts",
       {{{"name", "dshm"}, {"mountPath", "/dev/shm"}}, {{"name", "dshm"}, {"mountPath", "/tmp"}}}}};
  CHECK(shm(pod("8Gi", twice).volumes({memory_volume("dshm", "1Gi")})) == Names{"main=dshm:1Gi"});

  const Object raised = create(with_dshm("256M"), raising).object;
  CHECK(raised.annotation(keys::kApplied) == "resized dshm 4Gi");
  CHECK(create(raised, raising).reason() == "up-to-date");
  const auto copy_under = [&](const char* limit) {
    return with_dshm("4Gi", limit).annotated(keys::kApplied, "resized dshm 4Gi");
  };
  CHECK(shm(copy_under("6Gi")) == Names{"main=dshm:4Gi"});
  CHECK(shm(copy_under("2Gi")) == Names{"main=dshm:2008Mi"});
}
