#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/cluster/listings.h"

namespace shm_injector::testing {
namespace {

/// Its strings hold all that could mislead a matcher of brackets.
std::string json_pod(const std::string& name, const std::string& kind = R"("kind": "Pod",)") {
  return "{" + kind + R"( "metadata": {"name": ")" + name +
         R"(", "labels": {"a": "}]\"items\": [{  \\"}}, "spec": {"containers": [{"name": "a"}],
         "volumes": [{"name": "v", "configMap": {"items": [{"key": "k"}]}}]}})";
}

TEST_CASE("every form of a listing gives the same pods, however it is cut") {
  const auto both = json_pod("a") + ",\n" + json_pod("b");
  const std::string listing = GENERATE_COPY(
      R"({"kind": "List", "items": [)" + both + "]}",
      "\xef\xbb\xbf\r\n{\"items\"\r\n:\t[" + both + R"(], "kind": "List"})",
      R"({"kind":"PodList","items":[)" + json_pod("a", "") + "," + json_pod("b", "") + "]}",
      "[" + both + "]", json_pod("a") + json_pod("b"), "# saved\nkind: List\nitems: [" + both + "]",
      "---\n" + json_pod("a") + "\n---\n---\n" + json_pod("b"));
  CAPTURE(listing);
  const auto pods = read(listing, GENERATE(1U, 7U, 4096U)).pods;
  REQUIRE(pods.size() == 2);
  CHECK(pods[0].name + pods[1].name == "ab");
  CHECK(pods[1].namespace_name == "default");
  CHECK(pods[1].workload.label("a") == R"(}]"items": [{  \)");
}

TEST_CASE("a pod without its spec has not been looked at") {
  CHECK(read("kind: Pod\nmetadata: {name: a}").unread.at(0).what == "1 of the pods");
}

TEST_CASE("a listing may be empty") {
  CHECK(read(GENERATE(R"({"kind": "List", "items": []})", "kind: List\nitems: []", "[]",
                      R"({"kind": "PodList", "items": null})"))
            .pods.empty());
}

TEST_CASE("what is no listing is refused with its cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "it holds no listing"},
      {"NAME   READY\ntrain  1/1\n", "it holds no listing"},
      {"kind: Deployment", "it holds a Deployment but no Pod; for manifests, use explain"},
      {"{kind: Pod, metadata: {generateName: a}}", "line 1: a Pod has no name"},
      {"{apiVersion: v1, kind: pod, spec: {containers: []}}",
       R"(line 1: the kind "pod" should be)"},
      {R"({"kind": "List"})", "line 1: the List has no list of items"},
      {R"({"kind": "PodList", "items": 5})", "line 1: the PodList has no list of items"},
      {R"({"a": 1})", "line 1: an object has no kind"},
      {"{\"items\": [\n" + json_pod("a"), "line 3: the JSON is cut off"},
      {R"({"items": [)" + json_pod("a") + json_pod("b") + "]}", "line 1: it is not JSON"},
      {R"({"items": [}})", "line 1: it is not JSON"},
      {json_pod("a") + "\ndone", "line 3: there is text that is not JSON"},
      {R"({"items": [1, "a"]})", "line 1: an item is not an object"},
      {"\n" + pod_yaml("containers: [{resources: {limits: {memory: lots}}}]"),
       "line 3: Pod p: memory is not a valid quantity"},
  }));
  CHECK_THROWS_WITH(read(text), Catch::Matchers::StartsWith(cause));
}

}  // namespace
}  // namespace shm_injector::testing
