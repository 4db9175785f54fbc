#include "webhook/review.h"

#include "formats/base64.h"
#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

const Policy kReportMode{.defaults = {.mode = Mode::kReport}};

json request_for(const Object& object, const json& extra = {}) {
  const bool is_pod = object.kind == WorkloadKind::kPod;
  const json kind = {{"group", is_pod ? "" : "kubeflow.org"},
                     {"version", "v1"},
                     {"kind", is_pod ? "Pod" : "Notebook"}};
  return merged(
      {{"uid", "u-1"}, {"kind", kind}, {"operation", "CREATE"}, {"object", object.document}},
      extra);
}

json update_request(const Object& before, const Object& after) {
  return request_for(after, {{"operation", "UPDATE"}, {"oldObject", before.document}});
}

Answer answer(const json& request, const Policy& policy = {}) {
  JsonParser parser;
  const json review = {
      {"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"request", request}};
  return answer_review(review.dump(), policy, parser).value();
}

json response_of(const Answer& given) { return json::parse(given.body).at("response"); }

}  // namespace

TEST_CASE("an unchanged object gets neither patch nor patchType") {
  CHECK(json::parse(answer(request_for(pod().unmarked())).body) == json::parse(R"({
    "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
    "response": {"uid": "u-1", "allowed": true}})"));
}

TEST_CASE("a patch comes in base64 with its type, and a dry run gets the same") {
  const json response = response_of(answer(request_for(pod())));
  CHECK(response["patchType"] == "JSONPatch");
  const json patch = json::parse(base64_decode(response["patch"].get<std::string>()).value());
  CHECK(pod().document.patch(patch) == create(pod()).object.document);
  CHECK(response_of(answer(request_for(pod(), {{"dryRun", true}}))) == response);
}

TEST_CASE("what we do not understand is allowed and not patched") {
  const std::vector<std::pair<Reason, json>> rows = {
      {Reason::kUnsupportedRequest, request_for(pod(), {{"operation", "UPDATE"}})},
      {Reason::kUnsupportedRequest, request_for(notebook(), {{"operation", "DELETE"}})},
      {Reason::kUnsupportedRequest, request_for(pod(), {{"subResource", "resize"}})},
      {Reason::kUnsupportedRequest, request_for(pod(), {{"kind", {{"group", "example.com"}}}})},
      {Reason::kUnsupportedRequest, request_for(notebook(), {{"kind", {{"version", "v2"}}}})},
      {Reason::kUnsupportedRequest, request_for(pod(), {{"kind", 7}})},
      {Reason::kUnreadable, request_for(pod(), {{"object", nullptr}})},
      {Reason::kUnreadable, request_for(pod(), {{"object", "text"}})},
      {Reason::kUnreadable, request_for(notebook("1e1.5"))},
      {Reason::kUnreadable, request_for(notebook(), {{"operation", "UPDATE"}})},
      {Reason::kNoContainers, request_for(notebook(), {{"object", {{"spec", nullptr}}}})},
  };
  for (const auto& [reason, request] : rows) {
    CAPTURE(request.dump());
    const Answer given = answer(request);
    CHECK(given.decision.reason == reason);
    CHECK(response_of(given)["allowed"] == true);
    CHECK_FALSE(response_of(given).contains("patch"));
  }
}

TEST_CASE("report mode says what it would do") {
  const Answer given = answer(request_for(pod()), kReportMode);
  CHECK(given.outcome == Outcome::kReported);
  CHECK_FALSE(response_of(given).contains("patch"));
  CHECK(response_of(given)["warnings"][0] ==
        "shm-injector: report mode, would set /dev/shm to 4Gi: "
        R"(50% of the 8Gi memory limit of container "main")");
}

TEST_CASE("report mode still puts back what a running notebook had, and nothing else") {
  const Object running = create(notebook()).object;
  CHECK(answer(update_request(running, notebook()), kReportMode).outcome == Outcome::kPatched);
  CHECK(
      answer(update_request(running, notebook("16Gi").labelled(keys::kWorkload, "ml")), kReportMode)
          .outcome == Outcome::kReported);
}

TEST_CASE("report mode names what would come with the volume") {
  const Policy policy{.defaults = {.mode = Mode::kReport, .injected_annotations = {{"a/b", "c"}}}};
  CHECK(response_of(answer(request_for(pod()), policy))["warnings"][1] ==
        "shm-injector: report mode, would add JOBLIB_TEMP_FOLDER=/tmp, the annotation a/b and the "
        "annotation backup.velero.io/backup-volumes-excludes");
}

TEST_CASE("a resize is never patched, and warns only if it lowers the limit too far") {
  const auto resize = [](const Object& before, const std::string& limit) {
    Object after = before;
    after.document["spec"]["containers"][0]["resources"]["limits"]["memory"] = limit;
    const Answer given = answer(merged(update_request(before, after), {{"subResource", "resize"}}));
    const json response = response_of(given);
    CHECK((response["allowed"] == true && !response.contains("patch")));
    CHECK(response.contains("warnings") == (given.decision.reason == Reason::kResizeTooLow));
    return response.value("warnings", json::array({""}))[0].get<std::string>();
  };
  const Object ours = create(pod("1Gi")).object;
  CHECK(resize(ours, "546Mi") ==
        R"(shm-injector: /dev/shm stays at 512Mi, too much for the 546Mi memory limit of )"
        R"(container "main", so filling it can stop restarts; use 547Mi or more)");
  CHECK(resize(ours, "547Mi").empty());
  CHECK(resize(ours.unmarked(), "300Mi").contains("547Mi"));
  CHECK(resize(create(pod("")).object, "1Gi").contains("stays at 2Gi"));
  CHECK(resize(pod("1Gi"), "60Mi").empty());
  const Object authors = pod("1Gi", mounting("dshm")).volumes({memory_volume("dshm", "2Gi")});
  CHECK(resize(authors, "900Mi").contains("stays at 2Gi"));
  CHECK(resize(authors, "1100Mi").empty());
  CHECK(resize(authors.labelled(keys::kInject, "false"), "900Mi").empty());
}
