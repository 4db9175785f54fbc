#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

Object stopped(const Object& object) { return object.annotated("kubeflow-resource-stopped", ""); }

Object asking(const Object& object) { return object.labelled(keys::kWorkload, "ml"); }

Object from_web_form(const std::string& size = "") {
  return notebook("8Gi", mounting("dshm")).volumes({memory_volume("dshm", size)});
}

Result admit(const Object& object, const Rules& rules = {}) {
  return applied_to(object, decide_new_notebook(object.read(), rules));
}

/// As earlier releases stored it. They wrote into every Notebook what `decide` gives.
Object patched_earlier(const Object& object) {
  return create(object).object.annotated(keys::kPodInherits, "nothing");
}

Object after_a_stop(const Object& running) {
  const Object halted = update(running, stopped(running)).object;
  CHECK(update(halted, halted).size() == "no patch");
  return update(halted, halted.annotated("kubeflow-resource-stopped", nullptr)).object;
}

/// What Kubeflow makes of a Notebook: its metadata as it was created, and its present spec.
Result pod_of(const Object& created, const Object& present) {
  const Object made{WorkloadKind::kPod,
                    {{"metadata", created.document["metadata"]}, {"spec", present.spec()}}};
  return create(made.labelled("notebook-name", "lab"));
}

}  // namespace

TEST_CASE("only a notebook that asks has its spec changed") {
  for (const Object& manifest : {notebook(), from_web_form()}) {
    const Result result = admit(manifest);
    CHECK(result.reason() == "left-to-pod");
    CHECK(result.object.spec() == manifest.spec());
    CHECK(after_a_stop(result.object).document == result.object.document);
    CHECK(admit(manifest, {.mode = Mode::kReport}).size() == "no patch");
    CHECK(admit(manifest, {.match = {.presets = {}}}).size() == "no patch");
    CHECK(admit(asking(manifest)).object.spec() == create(manifest).object.spec());
  }
  CHECK(admit(notebook().annotated(keys::kSize, "75%")).size() == "6Gi");
}

TEST_CASE("a running notebook is not changed, even if it has no volume or the rules differ") {
  const Object older = asking(notebook());
  CHECK(update(older, older).reason() == "notebook-running");
  CHECK(update(older, older).object.spec() == older.spec());
  const Object running = admit(older).object;
  CHECK(update(running, running, {.size = {.percent = Percent(80)}}).size() == "no patch");
}

TEST_CASE("a notebook is decided afresh when it stops, is stopped or starts") {
  const Object older = asking(notebook());
  CHECK(update(older, stopped(older)).size() == "4Gi");
  CHECK(update(stopped(older), stopped(older)).size() == "4Gi");
  CHECK(update(stopped(older), older).size() == "4Gi");
}

TEST_CASE("a notebook is decided afresh when its limit changes by value") {
  const auto shm_after = [](const std::string& before, const std::string& after) {
    return update(asking(notebook(before)), asking(notebook(after))).object.shm();
  };
  CHECK(shm_after("1.2Gi", "1288490188800m").empty());
  CHECK(shm_after("8Gi", "16Gi") == Names{"main=shm-injector:8Gi"});
  CHECK(shm_after("8Gi", "") == Names{"main=shm-injector:2Gi"});
}

TEST_CASE("what an earlier release wrote into a notebook that never asked goes at its next stop") {
  for (const Object& manifest : {notebook(), from_web_form()}) {
    const Object running = patched_earlier(manifest);
    CHECK(update(running, stopped(running)).reason() == "taken-back");
    const Object again = after_a_stop(running);
    CHECK(again.spec() == manifest.spec());
    CHECK(again.annotation(keys::kApplied).empty());
    CHECK(pod_of(running, again).object.shm() == running.shm());
    CHECK(update(again, running).object.spec() == again.spec());
  }
}

TEST_CASE("our volume stays once its author has resized it, or uses it for something else") {
  const Object running = patched_earlier(notebook());
  json mounts = mounting("shm-injector");
  mounts["volumeMounts"].push_back(mounting("shm-injector", "/tmp")["volumeMounts"][0]);
  for (const Object& adopted : {running.volumes({memory_volume("shm-injector", "1Gi")}),
                                running.containers({container("main", "8Gi", mounts)})}) {
    CHECK(after_a_stop(adopted).spec() == adopted.spec());
  }
}

TEST_CASE("whatever keys a notebook was created with, its Pod follows the present ones") {
  const auto with = [](const Object& object, const std::string& keys_given) {
    return object.annotated(keys::kInject, keys_given == "false" ? json("false") : json())
        .annotated(keys::kSize, keys_given.ends_with("Gi") ? json(keys_given) : json());
  };
  const Names choices = {"", "false", "1Gi", "6Gi"};
  for (const Object& manifest : {notebook(), from_web_form(), from_web_form("3Gi")}) {
    for (const auto& first : choices) {
      // The webhook may not have seen it created.
      for (const Object& created : {admit(with(manifest, first)).object, with(manifest, first)}) {
        Object live = created;
        for (const auto* next :
             {"", "false", "6Gi", "", "1Gi", "false", "1Gi", "6Gi", "false", ""}) {
          CAPTURE(created.document.dump(), live.document.dump(), next);
          live = after_a_stop(update(live, with(live, next)).object);
          CHECK(pod_of(created, live).object.shm() == create(with(manifest, next)).object.shm());
          live = update(live, with(manifest, next)).object;
        }
      }
    }
  }
}

TEST_CASE("a notebook that was created with the opt-out never has its spec changed") {
  const Object manifest = asking(notebook()).labelled(keys::kInject, "false");
  CHECK(after_a_stop(admit(manifest).object).spec() == manifest.spec());
}

TEST_CASE("a note and our volume are put back in their order") {
  const Object created = admit(notebook().annotated(keys::kInject, "false")).object;
  const Object noted = after_a_stop(created.annotated(keys::kInject, nullptr));
  for (const Object& running : {after_a_stop(asking(noted)),
                                after_a_stop(asking(created.annotated(keys::kInject, nullptr)))}) {
    REQUIRE(running.spec()["volumes"].size() == 2);
    CHECK(update(running, asking(notebook())).object.document == running.document);
  }
}

TEST_CASE("what an update dropped is put back at its old position, as it was written") {
  const json data = {{"name", "data"}, {"emptyDir", json::object()}};
  const Object manifest = notebook("8Gi", mounting("data", "/data")).volumes({data});
  json mounts = mounting("shm-injector", "/dev/shm/");
  mounts["volumeMounts"].push_back(mounting("data", "/data")["volumeMounts"][0]);
  const Object running = patched_earlier(notebook())
                             .containers({container("main", "8Gi", mounts)})
                             .volumes({memory_volume("shm-injector", "4096Mi"), data});
  for (const Rules& rules :
       {Rules{}, Rules{.size = {.percent = Percent(80)}}, Rules{.match = {.presets = {}}}}) {
    const Result result = update(running, manifest, rules);
    CHECK(result.reason() == "restored");
    CHECK(result.object.spec() == running.spec());
  }
}

TEST_CASE("each part is put back alone") {
  const Object running = patched_earlier(notebook());
  for (const Object& partial :
       {running.volumes({}), running.containers({container("main", "8Gi")}),
        running.volumes({memory_volume("shm-injector")}), running.annotated(keys::kReason, nullptr),
        running.annotated(keys::kApplied, nullptr)}) {
    CHECK(update(running, partial).object.document == running.document);
  }
}

TEST_CASE("a cap and an ordered size are put back") {
  for (const Object& manifest :
       {asking(from_web_form()), from_web_form("1Gi").annotated(keys::kSize, "2Gi")}) {
    const Object running = admit(manifest).object;
    REQUIRE(running.spec() != manifest.spec());
    CHECK(update(running, manifest).object.document == running.document);
  }
}

TEST_CASE("an exported manifest, whose size we have since worked out again, restarts nothing") {
  const Object exported = asking(patched_earlier(notebook()))
                              .containers({container("main", "16Gi", mounting("shm-injector"))});
  const Object running = admit(exported).object;
  REQUIRE(running.shm() == Names{"main=shm-injector:8Gi"});
  CHECK(update(running, exported).object.document == running.document);
}

TEST_CASE("a request that brings its own /dev/shm keeps it") {
  for (const auto& [first, second] :
       {std::pair{notebook(), from_web_form()}, std::pair{from_web_form(), from_web_form("1Gi")},
        std::pair{from_web_form(), notebook()}}) {
    CHECK(update(patched_earlier(first), second).object.spec() == second.spec());
  }
  const Object running = patched_earlier(notebook());
  CHECK(update(running, running.volumes({memory_volume("shm-injector", "1Gi")})).size() ==
        "no patch");
}

TEST_CASE("a container that is new to a running notebook is left for its Pod") {
  const Object two = notebook().containers({container("new", "1Gi"), container("main", "8Gi")});
  CHECK(update(patched_earlier(notebook()), two).object.shm() == Names{"main=shm-injector:4Gi"});
}

TEST_CASE("an opt-out lets the volume be dropped, but not while the notebook runs") {
  const Object running = patched_earlier(notebook());
  const Object opted_out = notebook().annotated(keys::kInject, "false");
  CHECK(update(running, opted_out).object.spec() == running.spec());
  CHECK_THAT(update(running, opted_out).warnings(), ContainsSubstring("next stop and start"));
  const Result result = update(stopped(running), opted_out);
  CHECK(result.reason() == "opted-out");
  CHECK(result.object.shm().empty());
  CHECK(update(running, notebook().with_spec({{"hostIPC", true}})).object.shm().empty());
}

TEST_CASE("when the size annotation goes, the author's own size waits for the next stop") {
  const Object manifest = from_web_form("1Gi");
  const Object running = admit(manifest.annotated(keys::kSize, "2Gi")).object;
  const Result first = update(running, manifest);
  CHECK(first.object.spec() == running.spec());
  const Object changed = from_web_form("1.5Gi");
  const Result second = update(first.object, changed);
  CHECK(second.object.spec() == running.spec());
  CHECK_THAT(second.warnings(), ContainsSubstring("applies at the next stop and start"));
  CHECK(update(second.object, changed).warnings().empty());

  const Object halted = update(second.object, stopped(second.object)).object;
  CHECK(halted.spec() == changed.spec());
  CHECK(update(halted, halted).size() == "no patch");
}

TEST_CASE("an annotation that brings an exclusion about restarts nothing") {
  const Object manifest =
      notebook()
          .containers({container("main", "4Gi", mounting("dshm")), container("side", "8Gi")})
          .volumes({memory_volume("dshm", "1Gi")})
          .with_spec({{"hostIPC", true}});
  const Object running =
      create(manifest.annotated("gpu-fraction", "0.5").annotated(keys::kSize, "2Gi")).object;
  REQUIRE(running.spec() != manifest.spec());
  CHECK(update(running, manifest).object.spec() == running.spec());
}

TEST_CASE("a label that makes another container the main one restarts nothing") {
  const Object running =
      patched_earlier(notebook().containers({container("agent", "16Gi"), container("b", "2Gi")}));
  CHECK(update(running, running.labelled("seldon-server-name", "x")).size() == "no patch");
}

TEST_CASE("a new size annotation on a running notebook draws one warning, and waits") {
  const Object running = patched_earlier(notebook());
  const Object sized = running.annotated(keys::kSize, "6Gi");
  CHECK(update(running, sized).size() == "no patch");
  CHECK_THAT(update(running, sized).warnings(), ContainsSubstring("next stop and start"));
  CHECK(update(sized, sized).warnings().empty());
  CHECK(update(sized, stopped(sized)).size() == "6Gi");
  CHECK_THAT(update(running, running.annotated(keys::kSize, "lots")).warnings(),
             ContainsSubstring("not a size"));
}

TEST_CASE("a size of ours does not pass for its author's when an update drops applied") {
  const Object running = admit(asking(notebook())).object;
  const Object bare = running.annotated(keys::kApplied, nullptr).annotated(keys::kReason, nullptr);
  CHECK(update(running, stopped(bare)).object.document == stopped(running).document);
  CHECK(update(running, bare.containers({container("main", "2Gi", mounting("shm-injector"))}))
            .size() == "1Gi");
}
