#include "formats/config/config.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

namespace shm_injector {
namespace {

using Catch::Matchers::StartsWith;
using Names = std::vector<std::string>;

Policy parsed(std::string_view text) {
  const auto policy = parse_config(text);
  INFO(policy.error_or(""));
  REQUIRE(policy);
  return *policy;
}

std::string error_of(std::string_view text) { return parse_config(text).error_or("no error"); }

TEST_CASE("what is missing or null keeps its default") {
  const auto* text = GENERATE("", "{}", "null", "# nothing\n", "---\n---\n", "size:\nmode: ~\n",
                              "size: {min: null, max: null}\nmatch: {presets: null}\nnamespaces:");
  const Policy policy = parsed(text);
  CHECK(policy.defaults.mode == Mode::kApply);
  CHECK(policy.defaults.size.percent == Percent(50));
  CHECK_FALSE(policy.defaults.size.max);
  CHECK(policy.defaults.match.presets == Names{"kubeflow-notebooks", "kubeflow-training",
                                               "kubeflow-pipelines", "kserve", "jupyterhub",
                                               "flyte"});
  CHECK(policy.namespaces.empty());
}

TEST_CASE("every key is read") {
  const Rules rules = parsed(R"(
mode: report
size: {percent: 62.5, fallback: 1Gi, perAccelerator: 4G, min: 128Mi, max: 1.5Ti}
existing: keep
match: {presets: [kserve], accelerators: true, all: yes, auto: true, images: ["ml/*"]}
helperContainers: [log-shipper]
acceleratorResources: ["example.com/*"]
)")
                          .defaults;
  CHECK(rules.mode == Mode::kReport);
  CHECK(rules.size.percent.text() == "62.5%");
  CHECK(rules.size.without_limit == kGi);
  CHECK(rules.size.per_accelerator == 4'000'000'000);
  CHECK(rules.size.min == 128 * kMi);
  CHECK(rules.size.max == 1536 * kGi);
  CHECK(rules.existing == Existing::kKeep);
  CHECK(rules.match.presets == Names{"kserve"});
  CHECK(rules.match.accelerators);
  CHECK(rules.match.all);
  CHECK(rules.match.automatic);
  CHECK(rules.match.images == Names{"ml/*"});
  CHECK(rules.helper_containers == Names{"log-shipper"});
  CHECK(rules.accelerator_resources == Names{"example.com/*"});
}

TEST_CASE("numbers are read as Helm and JSON write them") {
  CHECK(parsed("size: {fallback: 1e+09}").defaults.size.without_limit == 1'000'000'000);
  CHECK(parsed("size: {fallback: 2.147483648e+09}").defaults.size.without_limit == 2 * kGi);
  CHECK(parsed(R"({"size":{"max":2.147483648e+09}})").defaults.size.max == 2 * kGi);
  CHECK(parsed("size: {percent: '80'}").defaults.size.percent == Percent(80));
  CHECK(parsed("size: {percent: 80%}").defaults.size.percent == Percent(80));
}

TEST_CASE("an empty list replaces the default one") {
  const Rules rules = parsed("match: {presets: []}\nhelperContainers: []").defaults;
  CHECK(rules.match.presets.empty());
  CHECK(rules.helper_containers.empty());
}

TEST_CASE("a namespace overrides key by key, wherever the top-level keys are written") {
  const Policy policy = parsed(R"(
namespaces:
  - {names: ["team-llm-*", lab], size: {percent: 80}, match: {all: true}}
  - {names: ["team-*"], mode: report}
size: {max: 16Gi}
match: {presets: [flyte]}
helperContainers: [agent]
)");
  const Rules& llm = policy.rules_for("team-llm-1");
  CHECK(llm.size.percent == Percent(80));
  CHECK(llm.size.max == 16 * kGi);
  CHECK(llm.match.all);
  CHECK(llm.match.presets == Names{"flyte"});
  CHECK(llm.helper_containers == Names{"agent"});
  CHECK(llm.mode == Mode::kApply);
  CHECK(policy.rules_for("team-web").mode == Mode::kReport);
  CHECK(policy.rules_for("other").size.percent == Percent(50));
}

TEST_CASE("exclusions and companions can be set by namespace") {
  const Policy policy = parsed(R"(
exclude: {resources: [a/b]}
injectedAnnotations: {a: b}
namespaces:
  - {names: [x], exclude: {runtimeClasses: []}, joblibTempFolder: false, injectedAnnotations: {c: d}}
)");
  CHECK(policy.defaults.injected_annotations == StringMap{{"a", "b"}});
  const Rules& rules = policy.rules_for("x");
  CHECK(rules.exclude.resources == Names{"a/b"});
  CHECK(rules.exclude.runtime_classes.empty());
  CHECK_FALSE(rules.joblib_temp_folder);
  CHECK(rules.injected_annotations == StringMap{{"c", "d"}});
}

TEST_CASE("selectors mean what they mean to Kubernetes") {
  const auto selectors = parsed(R"(
match:
  selectors:
    - matchLabels: {example.com/team: vision}
      matchExpressions:
        - {key: tier, operator: In, values: [gpu, ""]}
        - {key: stage, operator: NotIn, values: [test]}
        - {key: job, operator: Exists}
        - {key: web, operator: DoesNotExist, values: []}
)")
                             .defaults.match.selectors;
  REQUIRE(selectors.size() == 1);
  StringMap labels = {{"example.com/team", "vision"}, {"tier", "gpu"}, {"job", "1"}};
  CHECK(selectors[0].matches(labels));
  const auto [key, value] = GENERATE(table<std::string, std::string>(
      {{"example.com/team", "speech"}, {"tier", "cpu"}, {"stage", "test"}, {"web", ""}}));
  labels[key] = value;
  CHECK_FALSE(selectors[0].matches(labels));
}

TEST_CASE("an unknown key gives its line and the nearest valid key") {
  const auto [text, start] = GENERATE(table<const char*, const char*>({
      {"\n\nmod: apply", R"(line 3: unknown key "mod"; the nearest valid key is "mode")"},
      {"helpers: []",
       R"(line 1: unknown key "helpers"; the nearest valid key is "helperContainers")"},
      {"size:\n  precent:",
       R"(line 2: unknown key "precent" in size; the nearest valid key is "percent")"},
      {"size: {maximum: 1Gi}",
       R"(line 1: unknown key "maximum" in size; the nearest valid key is "max")"},
      {"namespaces:\n- name: a",
       R"(line 2: unknown key "name" in namespaces[0]; the nearest valid key is "names")"},
  }));
  CHECK_THAT(error_of(text), StartsWith(start));
}

TEST_CASE("a bad value gives its line, its key and what is expected") {
  const auto [text, start] = GENERATE(table<const char*, const char*>({
      {"[]", "line 1: the configuration must be a map"},
      {"mode: Report", R"(line 1: mode cannot be "Report"; the nearest valid value is "report")"},
      {"mode: off", "line 1: mode must be one of apply, report, not false"},
      {"size: 8Gi", "line 1: size must be a map"},
      {"size:\n  percent: 0", "line 2: size.percent must be a number from 1 to 100, not 0"},
      {"size: {percent: 0.5}", "line 1: size.percent must be a number from 1 to 100"},
      {"size: {percent: 101}", "line 1: size.percent must be a number from 1 to 100"},
      {"size: {fallback: 8}", "line 1: size.fallback must be at least 1Mi"},
      {"size: {max: 512m}", "line 1: size.max must be at least 1Mi"},
      {"size: {min: -1Gi}", "line 1: size.min must be at least 1Mi"},
      {"size: {max: 8GB}", "line 1: size.max must be a Kubernetes quantity"},
      {"size: {max: 1e30}", "line 1: size.max must be under 8Ei"},
      {"size: {min: 2Gi, max: 1Gi}", "line 1: size.min is above the size.max of 1Gi"},
      {"size: {min: 2Gi}\nnamespaces:\n- {names: [a], size: {max: 1Gi}}",
       "line 3: namespaces[0].size.max is below the size.min of 2Gi"},
      {"match: {all: 'true'}", "line 1: match.all must be true or false"},
      {"match: {presets: kserve}", "line 1: match.presets must be a list"},
      {"match:\n  presets:\n  - flyte\n  - kserv",
       R"(line 4: match.presets[1] cannot be "kserv"; the nearest valid value is "kserve")"},
      {"helperContainers: [Istio]", "line 1: helperContainers[0] must be a container's name"},
      {"match: {images: ['vllm:v1']}", "line 1: match.images[0] must be an image with no tag"},
      {"acceleratorResources: [gpu]", "line 1: acceleratorResources[0] must be a resource"},
      {"exclude: {resources: [gpu]}", "line 1: exclude.resources[0] must be a resource"},
      {"exclude: {runtimeClasses: [gVisor]}",
       "line 1: exclude.runtimeClasses[0] must be a runtime"},
      {"joblibTempFolder: /tmp", "line 1: joblibTempFolder must be true or false"},
      {"injectedAnnotations: [a]", "line 1: injectedAnnotations must be a map"},
      {"injectedAnnotations: {a: true}",
       "line 1: injectedAnnotations.a must be a string in quotes"},
      {"injectedAnnotations: {a b: c}",
       R"(line 1: injectedAnnotations.a b has "a b", which is not an annotation key)"},
      {"injectedAnnotations: {shm-injector.io/size: 1Gi}",
       "line 1: injectedAnnotations.shm-injector.io/size is one of the webhook's own keys"},
      {"namespaces: [{mode: report}]", R"(line 1: namespaces[0] needs a value for "names")"},
      {"namespaces: [{names: []}]", "line 1: namespaces[0].names is empty"},
      {"namespaces: [{names: ['team-.+']}]", "line 1: namespaces[0].names[0] must be a namespace"},
      {"mode: apply\nmode: report", R"(line 2: duplicate key "mode")"},
      {"mode: apply\n---\nmode: report", "line 3: a second document"},
  }));
  CHECK_THAT(error_of(text), StartsWith(start));
}

TEST_CASE("a bad selector is refused") {
  const auto [selector, problem] = GENERATE(table<std::string, std::string>({
      {"{}", " is empty"},
      {"team=ml", " must be a map"},
      {"{matchLabels: {gpu: true}}", ".matchLabels.gpu must be a string in quotes"},
      {"{matchLabels: {gpu: }}", R"(.matchLabels needs a value for "gpu")"},
      {"{matchLabels: {team: 'ml-*'}}", ".matchLabels.team must be a label value"},
      {"{matchLabels: {a/b/c: d}}", R"(.matchLabels.a/b/c has "a/b/c", which is not a label key)"},
      {"{matchExpressions: [{key: a, operator: in}]}",
       R"(.matchExpressions[0].operator cannot be)"},
      {"{matchExpressions: [{key: a, operator: In}]}", ".matchExpressions[0] needs values"},
      {"{matchExpressions: [{key: a, operator: Exists, values: [b]}]}",
       ".matchExpressions[0] cannot have values"},
  }));
  CHECK_THAT(error_of("match: {selectors: [" + selector + "]}"),
             StartsWith("line 1: match.selectors[0]" + problem));
}

}  // namespace
}  // namespace shm_injector
