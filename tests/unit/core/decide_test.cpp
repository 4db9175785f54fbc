// What a case in tests/cases cannot express.

#include "unit/objects.h"

namespace shm_injector::testing {
namespace {

TEST_CASE("a marking of the author's kind leaves no trace of us, but keeps joblib on disk") {
  const Decision decision = decide(pod().read(), {}, kAuthorsMarking);
  const Object object = applied_to(pod(), decision).object;
  CHECK(object.shm() == Names{"main=dshm:4Gi"});
  CHECK(object.document["metadata"] == pod().document["metadata"]);
  CHECK(decision.changes.variables.size() == 1);
  CHECK(create(object).reason() == "author-sized");
}

TEST_CASE("a Notebook matches by its own preset") {
  CHECK(create(notebook()).decision.matched == "preset:kubeflow-notebooks");
  CHECK(create(notebook(), {.match = {.presets = {"kserve"}}}).reason() == "not-ml");
}

TEST_CASE("a Notebook gets no variable and none of the admin's annotations, and its Pod does") {
  const Rules rules{.injected_annotations = {{"a/b", "c"}}};
  const Result stored = create(notebook(), rules);
  CHECK(stored.decision.changes.variables.empty());
  CHECK(stored.object.annotation("a/b").empty());
  const Result its_pod =
      create(Object{}.with_spec(stored.object.spec()).labelled("notebook-name", "lab"), rules);
  CHECK(its_pod.object.spec()["containers"][0]["env"][0]["value"] == "/tmp");
  CHECK(its_pod.object.annotation("a/b") == "c");
}

TEST_CASE("a new exclusion does not restart a running notebook") {
  const Object manifest = notebook("8Gi", requesting("nvidia.com/gpu.shared", 1));
  const Object running = create(manifest).object;
  const Rules rules{.exclude = {.resources = {"nvidia.com/gpu.*"}}};
  CHECK(update(running, manifest, rules).object.spec() == running.spec());
}

TEST_CASE("the admin's annotations are left out if they do not fit") {
  const Rules rules{.injected_annotations = {{"d", std::string(1000, 'e')}}};
  CHECK(create(pod(), rules).object.annotation("d").size() == 1000);
  const Object crowded =
      create(pod().annotated("x", std::string((256 * kKi) - 500, 'x')), rules).object;
  CHECK(crowded.annotation("d").empty());
  CHECK_FALSE(crowded.annotation(keys::kApplied).empty());
}

}  // namespace
}  // namespace shm_injector::testing
