#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;

namespace {

std::string spec_error(const std::string& spec) {
  JsonParser parser;
  const auto workload =
      read_object(WorkloadKind::kPod, parser.parse(R"({"spec": )" + spec + "}").value());
  return workload ? "none" : workload.error();
}

}  // namespace

TEST_CASE("a field of the wrong type is named, and its value is not") {
  CHECK(spec_error(R"("private")") == "spec is not a map");
  CHECK(spec_error(R"({"containers": {}})") == "containers is not a list");
  CHECK(spec_error(R"({"containers": [null]})") == "containers has an entry that is not a map");
  CHECK(spec_error(R"({"containers": [{"volumeMounts": "x"}]})") == "volumeMounts is not a list");
  CHECK(spec_error(R"({"hostIPC": "true"})") == "hostIPC is not true or false");
  CHECK(spec_error(R"({"resources": {"limits": {"memory": "8GB"}}})") ==
        "memory is not a valid quantity");
  CHECK(spec_error(R"({"resources": {"limits": {"memory": "-1"}}})") == "memory is negative");
  CHECK(spec_error(R"({"containers": null, "volumes": null, "unknown": 1})") == "none");
}

TEST_CASE("a custom resource may write a quantity as a number") {
  for (const json& memory : {json(8589934592), json(8.589934592e9), json(" 8Gi ")}) {
    CHECK(create(notebook("", {{"resources", {{"limits", {{"memory", memory}}}}}})).size() ==
          "4Gi");
  }
  CHECK(spec_error(R"({"unknown": 100000000000000000000})") == "none");
}

TEST_CASE("a workload past the limits is not read") {
  const auto repeated = [](const char* list, std::size_t count) {
    return json{{list, std::vector<json>(count, json::object())}}.dump();
  };
  CHECK(spec_error(repeated("containers", kMaxContainers)) == "none");
  CHECK(spec_error(repeated("containers", kMaxContainers + 1)) ==
        "it has more than 2000 containers");
  CHECK(spec_error(repeated("volumes", kMaxEntries + 1)).starts_with("it has more than 50000"));
}

TEST_CASE("a patch applies whether a list or map is missing, null, empty or filled") {
  for (
      const char* text : {
          R"({"spec": {"containers": [{"name": "main"}]}})",
          R"({"metadata": null, "spec": {"volumes": null, "containers": [{"name": "main", "volumeMounts": null}]}})",
          R"({"metadata": {"annotations": null}, "spec": {"containers": [{"name": "main"}]}})",
          R"({"metadata": {"annotations": {}}, "spec": {"volumes": [], "containers": [{"name": "main", "volumeMounts": []}]}})",
      }) {
    const Object patched = create({.document = json::parse(text)}, {.match = {.all = true}}).object;
    CHECK(patched.shm() == Names{"main=shm-injector:2Gi"});
    CHECK(patched.annotation(keys::kApplied) == "added shm-injector 2Gi");
  }
  CHECK(create(pod().annotated("a/b", "kept")).object.annotation("a/b") == "kept");
}

TEST_CASE("our annotations are written only if they fit in 256 KiB") {
  const auto ours =
      create(pod()).object.annotated(keys::kBackupExcludes, nullptr).read().annotation_bytes;
  const auto padded = [&](std::size_t excess) {
    return create(pod().annotated("k",
                                  std::string((std::size_t{256} * 1024) - 1 - ours + excess, 'x')))
        .object;
  };
  CHECK(padded(0).annotation(keys::kApplied) == "added shm-injector 4Gi");
  CHECK(padded(1).annotation(keys::kApplied).empty());
  CHECK(padded(1).shm() == Names{"main=shm-injector:4Gi"});
}
