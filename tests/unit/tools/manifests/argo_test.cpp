#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "unit/tools/manifests/reviewing.h"

namespace shm_injector {
namespace {

using nlohmann::json;

const std::string kStep = "image: i, resources: {limits: {memory: 8Gi}}";
const json kShmMount = json::parse(R"([{"name": "dshm", "mountPath": "/dev/shm"}])");

std::string workflow(const std::string& templates, const std::string& rest = "") {
  return "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec: {templates: [" + templates +
         "], " + rest + "}";
}

/// The workflow's spec afterwards. A second pass must change nothing.
json injected_spec(const std::string& text) {
  const ManifestOptions options{.level = Level::kAll};
  const std::string result = inject_manifests(text, options).value().text;
  CHECK(inject_manifests(result, options).value().text == result);
  return json::parse(yaml::to_json(yaml::read_file(result)->documents.at(0)["spec"]));
}

std::string size_of_first_volume(const json& step) {
  return step.at("volumes").at(0).at("emptyDir").at("sizeLimit");
}

TEST_CASE("Argo's three kinds of template get a volume of their own") {
  const auto [key, body] = GENERATE(table<std::string, std::string>(
      {{"container", kStep},
       {"script", kStep + ", source: print(1)"},
       {"containerSet", "containers: [{name: a, image: i}, {name: b, " + kStep + "}]"}}));
  const json step =
      injected_spec(workflow("{steps: []}, {" + key + ": {" + body + "}}"))["templates"][1];
  CHECK(size_of_first_volume(step) == "4Gi");
  CHECK(step.at(key).at("volumeMounts") == kShmMount);
  const json& main = key == "containerSet" ? step.at(key).at("containers")[1] : step.at(key);
  CHECK(main.at("env") == json::parse(R"([{"name": "JOBLIB_TEMP_FOLDER", "value": "/tmp"}])"));
}

TEST_CASE("a template that a task or a step holds inline gets a volume too") {
  const std::string task = "{name: a, inline: {container: {" + kStep + "}}}";
  const json templates = injected_spec(workflow("{dag: {tasks: [{name: b}, " + task +
                                                "]}}, {steps: [[], [" + task + "]]}"))["templates"];
  CHECK(size_of_first_volume(templates[0]["dag"]["tasks"][1]["inline"]) == "4Gi");
  CHECK(size_of_first_volume(templates[1]["steps"][1][0]["inline"]) == "4Gi");
}

TEST_CASE("a limit that is a parameter of the workflow costs only its own template") {
  const auto text = workflow(
      "{container: {image: i, resources: {limits: {memory: '{{inputs.parameters.m}}'}}}}, "
      "{container: {" +
      kStep + "}}");
  CHECK(explained(text, {.level = Level::kAll})[0].reason == "unresolved-parameter");
  CHECK(size_of_first_volume(injected_spec(text)["templates"][1]) == "4Gi");
}

TEST_CASE("a sidecar shares the volume, and is not given it twice if it mirrors the mounts") {
  const json step = injected_spec(
      workflow("{container: {" + kStep +
               "}, initContainers: [{name: i}], "
               "sidecars: [{name: a}, {name: b, mirrorVolumeMounts: true}]}"))["templates"][0];
  CHECK(step.at("initContainers")[0].at("volumeMounts") == kShmMount);
  CHECK(step.at("sidecars")[0].at("volumeMounts") == kShmMount);
  CHECK_FALSE(step.at("sidecars")[1].contains("volumeMounts"));
}

TEST_CASE("the workflow's volume gets a size for each template that asks, and needs no cap") {
  const auto step = [](const std::string& annotations) {
    return "{metadata: {annotations: {" + annotations + "}}, container: {" + kStep +
           ", volumeMounts: [{name: s, mountPath: /dev/shm}]}}";
  };
  const json spec = injected_spec(workflow(step("shm-injector.io/size: 1Gi") + ", " + step(""),
                                           "volumes: [{name: s, emptyDir: {medium: Memory}}]"));
  CHECK(size_of_first_volume(spec["templates"][0]) == "1Gi");
  CHECK_FALSE(spec["templates"][1].contains("volumes"));
  CHECK_FALSE(spec["volumes"][0]["emptyDir"].contains("sizeLimit"));
}

TEST_CASE("an Argo template is judged by what reaches its pod") {
  const std::string plain = "{container: {" + kStep + "}}";
  const auto [text, reason] = GENERATE_COPY(table<std::string, std::string>({
      {workflow(plain), "not-ml"},
      {workflow(plain, "podMetadata: {labels: {shm-injector.io/workload: ml}}"), "added"},
      {workflow("{metadata: {annotations: {shm-injector.io/size: 1Gi}}, script: {" + kStep + "}}"),
       "added"},
      {workflow(plain, "podSpecPatch: '{{inputs.parameters.patch}}'"), "no-pod-template"},
      {workflow(plain, "templateDefaults: {container: {resources: {}}}"), "no-pod-template"},
      {"apiVersion: argoproj.io/v1alpha1\nkind: CronWorkflow\nspec: {workflowSpec: {templates: [" +
           plain + "]}}",
       "not-ml"},
  }));
  CAPTURE(text);
  const auto rows = explained(text, {});
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].reason == reason);
}

}  // namespace
}  // namespace shm_injector
