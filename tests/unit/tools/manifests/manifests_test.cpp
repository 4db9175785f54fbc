#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include "unit/tools/manifests/reviewing.h"

namespace shm_injector {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Texts = std::vector<std::string>;

ManifestOptions everything() { return {.level = Level::kAll}; }

/// Writes SPEC out as a pod spec, and CONTAINERS as its only field.
std::string expanded(std::string text, const std::string& limit = "8Gi") {
  const auto replace = [&](std::string_view word, const std::string& with) {
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word))
      text.replace(at, word.size(), with);
  };
  replace("SPEC", "spec: {CONTAINERS}");
  replace("CONTAINERS",
          "containers: [{name: main, image: i, resources: {limits: {memory: '" + limit + "'}}}]");
  return text;
}

WorkloadReport only_workload(const std::string& text, const ManifestOptions& options = {}) {
  const auto workloads = explained(expanded(text), options);
  REQUIRE(workloads.size() == 1);
  return workloads.front();
}

/// Also checks that a second pass changes nothing.
std::string injected(const std::string& text, const ManifestOptions& options = {}) {
  const auto first = inject_manifests(expanded(text), options);
  if (!first) return first.error().text();
  CHECK(inject_manifests(first->text, options).value().text == first->text);
  return first->text;
}

std::string openshift_template(const std::string& limit, const std::string& parameters) {
  return expanded("kind: Template\nparameters: [" + parameters + "]\nobjects:\n- {kind: Pod, SPEC}",
                  limit);
}

TEST_CASE("a platform's own volume is expected only where its controller mounts one") {
  const auto ray = [](const std::string& group) {
    return only_workload(
        "{apiVersion: ray.io/v1, kind: RayCluster, spec: {headGroupSpec: {" + group + "}}}",
        {.level = Level::kAuto});
  };
  CHECK(ray("template: {SPEC}").reason == "controller-supplied");
  CHECK(ray("rayStartParams: {plasma-directory: /tmp}, template: {SPEC}").reason == "added");
  const auto asking = ray("template: {metadata: {annotations: {shm-injector.io/size: 3Gi}}, SPEC}");
  CHECK((asking.reason == "resized" && asking.size == 3 * kGi && asking.companions.empty()));

  const auto bad = ray("template: {metadata: {labels: {shm-injector.io/size: big}}, SPEC}");
  CHECK(bad.reason == "controller-supplied");
  CHECK_THAT(bad.warnings.at(0), ContainsSubstring(R"("big" is not a size)"));
  CHECK_THAT(
      ray("template: {metadata: {labels: {shm-injector.io/size: 75%}}, SPEC}").warnings.at(0),
      ContainsSubstring("refuses a label with %"));

  const auto runtime = [](const std::string& policy) {
    return only_workload(
        "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, spec: {mlPolicy: {" +
        policy +
        ": {}}, template: {spec: {replicatedJobs: [{name: node, template: {spec: "
        "{template: {spec: {containers: [{name: node, image: i}]}}}}}]}}}}");
  };
  CHECK(runtime("torch").reason == "added");
  CHECK(runtime("flux").reason == "controller-supplied");
}

TEST_CASE("pod templates are found by their shape") {
  const auto [text, kind, pointer] = GENERATE(table<const char*, const char*, const char*>({
      {"{kind: Pod, SPEC}", "Pod", "/spec"},
      {"{kind: Deployment, spec: {template: {SPEC}}}", "Deployment", "/spec/template/spec"},
      {"{kind: CronJob, spec: {jobTemplate: {spec: {template: {SPEC}}}}}", "CronJob",
       "/spec/jobTemplate/spec/template/spec"},
      {"{kind: JobSet, spec: {replicatedJobs: [{template: {spec: {template: {SPEC}}}}]}}", "JobSet",
       "/spec/replicatedJobs/0/template/spec/template/spec"},
      {"{kind: Unheard, a/b~: {SPEC}, status: {template: {SPEC}}}", "Unheard", "/a~1b~0/spec"},
      {"{kind: List, items: [{kind: Service}, {kind: Pod, SPEC}]}", "Pod", "/items/1/spec"},
      {"{kind: PodList, items: [{SPEC}]}", "Pod", "/items/0/spec"},
      {"{kind: Wrapper, spec: {inner: {apiVersion: v1, kind: Pod, SPEC}}}", "Pod",
       "/spec/inner/spec"},
      {"{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, SPEC}", "ServingRuntime",
       "/spec"},
  }));
  const auto workload = only_workload(text, everything());
  CHECK(workload.kind == kind);
  CHECK(workload.pointer == pointer);
  CHECK(workload.size == 4 * kGi);
  CHECK_THAT(injected(text, everything()), ContainsSubstring("sizeLimit: 4Gi"));
}

TEST_CASE("a volume is not given the name of a StatefulSet's claim") {
  const auto* text =
      "{kind: StatefulSet, spec: {template: {SPEC}, volumeClaimTemplates: [{metadata: {name: "
      "dshm}}]}}";
  CHECK_THAT(injected(text, everything()), ContainsSubstring("name: dshm-memory"));
}

TEST_CASE("what is not a workload is passed over") {
  const auto* text =
      GENERATE("", "just text", "[1]", "{template: {SPEC}}", "{kind: ConfigMap, data: {a: b}}",
               "{kind: Policy, pattern: {spec: {containers: [{name: '*', image: '!*:latest'}]}}}",
               "{kind: Policy, pattern: {spec: {containers: [{(name): a, image: b}]}}}",
               "{kind: PodMetrics, containers: [{name: a}]}");
  CHECK(explained(expanded(text), everything()).empty());
}

TEST_CASE("containers that are not a whole pod are reported and left alone") {
  const auto [text, reason] = GENERATE(table<const char*, const char*>({
      {"{kind: Prometheus, SPEC}", "no-pod-template"},
      {"{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: {model: "
       "{}, CONTAINERS}}}",
       "no-pod-template"},
      {"{kind: Deployment, spec: {template: {spec: {containers: [{name: a}]}}}}",
       "partial-template"},
      {"{apiVersion: ray.io/v1, kind: RayCluster, spec: {head: {template: {SPEC}}}}",
       "controller-supplied"},
  }));
  CHECK(only_workload(text, everything()).reason == reason);
  CHECK(injected(text, everything()) == expanded(text));
}

TEST_CASE("a DeploymentConfig needs no image") {
  CHECK(
      only_workload("{kind: DeploymentConfig, spec: {template: {spec: {containers: [{name: a}]}}}}",
                    everything())
          .size == 2 * kGi);
}

TEST_CASE("a kind whose controller adds a preset's label matches that preset") {
  const auto* text = GENERATE(
      "{apiVersion: kubeflow.org/v1, kind: PyTorchJob, spec: {Worker: {template: {SPEC}}}}",
      "{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {Worker: {template: {SPEC}}}}",
      "{apiVersion: kubeflow.org/v1, kind: Notebook, spec: {template: {SPEC}}}",
      "{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: "
      "{CONTAINERS}}}");
  CHECK(only_workload(text).reason == "added");
  ManifestOptions no_presets;
  no_presets.policy.defaults.match.presets.clear();
  CHECK(only_workload(text, no_presets).reason == "not-ml");
}

TEST_CASE("a value that cannot be read does not hide whether the workload is ML at auto") {
  const auto reason = [](const std::string& image, const std::string& limits) {
    return only_workload("{kind: Pod, spec: {containers: [{image: " + image +
                             ", resources: {limits: {" + limits + "}}}]}}",
                         {.level = Level::kAuto})
        .reason;
  };
  CHECK(reason("postgres", "memory: $M") == "not-ml");
  CHECK(reason("pytorch/pytorch", "memory: $M") == "unresolved-parameter");
  CHECK(reason("own", "nvidia.com/gpu: $N") == "unresolved-parameter");
}

TEST_CASE("a RayJob's submitter is no Ray node") {
  const auto* text = "{apiVersion: ray.io/v1, kind: RayJob, spec: {submitterPodTemplate: {SPEC}}}";
  CHECK(only_workload(text, {.level = Level::kAuto}).reason == "not-ml");
}

TEST_CASE("a Deployment's own metadata does not reach its pods") {
  const auto workload = only_workload(
      "kind: Deployment\nmetadata: {labels: {shm-injector.io/workload: ml}}\nspec: {template: "
      "{SPEC}}");
  CHECK(workload.reason == "not-ml");
  CHECK(workload.warnings == Texts{"shm-injector.io/workload on line 2 does not reach the pods; "
                                   "move it to the pod template's metadata"});
}

TEST_CASE("a Notebook's metadata is at the top") {
  const std::string notebook = "apiVersion: kubeflow.org/v1\nkind: Notebook\n";
  const std::string metadata = "metadata: {annotations: {shm-injector.io/size: 75%}}";
  CHECK(only_workload(notebook + metadata + "\nspec: {template: {SPEC}}").size == 6 * kGi);
  const auto misplaced = only_workload(notebook + "spec: {template: {" + metadata + ", SPEC}}");
  CHECK(misplaced.size == 4 * kGi);
  CHECK_THAT(misplaced.warnings.at(0), ContainsSubstring("Notebook's own metadata"));
}

TEST_CASE("the opt-out beats --all") {
  CHECK(only_workload("{kind: Pod, metadata: {labels: {shm-injector.io/inject: 'false'}}, SPEC}",
                      everything())
            .reason == "opted-out");
}

TEST_CASE("a namespace's settings apply") {
  ManifestOptions options = everything();
  options.policy.namespaces = {
      {.names = {"lab"}, .rules = {.mode = Mode::kReport, .size = {.percent = Percent(25)}}}};
  const auto in_lab = only_workload("{kind: Pod, metadata: {namespace: lab}, SPEC}", options);
  CHECK(in_lab.size == 2 * kGi);
  CHECK_THAT(in_lab.notes.at(0), StartsWith("in report mode"));
  options.default_namespace = "lab";
  CHECK(only_workload("{kind: Pod, SPEC}", options).size == 2 * kGi);
  CHECK(only_workload("{kind: Pod, metadata: {namespace: web}, SPEC}", options).size == 4 * kGi);
}

TEST_CASE("a Template's parameter takes its default, with a note, and stays in the text") {
  const auto [limit, value] = GENERATE(table<std::string, std::string>(
      {{"${M}", "2Gi"}, {"${M}Gi", "'2'"}, {"${{M}}", "'2147483648'"}}));
  const auto text = openshift_template(limit, "{name: M, value: " + value + "}");
  const auto workload = only_workload(text, everything());
  CHECK(workload.size == kGi);
  CHECK_THAT(workload.notes.at(0), StartsWith("memory \"" + limit + "\" is taken as its default"));
  CHECK_THAT(injected(text, everything()),
             ContainsSubstring(limit) && ContainsSubstring("sizeLimit: 1Gi"));
}

TEST_CASE("a Template fills in names, labels and typed values") {
  const auto workload = only_workload(R"(
kind: Template
labels: {shm-injector.io/workload: ml}
parameters: [{name: NAME, value: train}, {name: IPC, value: "true"}]
objects: [{kind: Pod, metadata: {name: "${NAME}-${OTHER}"}, spec: {hostIPC: "${{IPC}}", CONTAINERS}}])");
  CHECK(workload.name == "train-${OTHER}");
  CHECK(workload.reason == "host-ipc");
}

TEST_CASE("with no default, the workload is left alone") {
  const auto text = GENERATE(
      openshift_template("${M}", "{name: M, required: true}"),
      openshift_template("${M}", "{name: M, value: ''}"), expanded("{kind: Pod, SPEC}", "$MEMORY"),
      expanded("{kind: Pod, metadata: {annotations: {shm-injector.io/size: '${S}'}}, SPEC}"));
  CHECK(only_workload(text, everything()).reason == "unresolved-parameter");
  CHECK(injected(text, everything()) == text);
}

TEST_CASE("a mistake stops inject only in an ML workload") {
  const auto text = expanded("kind: Pod\nmetadata: {name: a}\nspec:\n  CONTAINERS", "8GB");
  CHECK(injected(text) == text);
  CHECK(injected(text, everything()) ==
        R"(line 4: Pod/a: memory "8GB" is not a Kubernetes quantity)");
  CHECK(only_workload(text, everything()).reason == "unreadable");
  CHECK_THAT(injected(expanded("{kind: Pod, SPEC}", "{{ .Values.memory }}"), everything()),
             ContainsSubstring("unrendered template"));
  CHECK_THAT(injected("{kind: Pod, spec: {volumes: a, CONTAINERS}}", everything()),
             ContainsSubstring("volumes is not a list"));
}

TEST_CASE("an existing volume is capped or resized in place") {
  const auto pod = [](const std::string& annotations, const std::string& size_limit) {
    return "kind: Pod\nmetadata: {annotations: {" + annotations + R"(}}
spec:
  containers:
  - {image: i, resources: {limits: {memory: 10Gi}}, volumeMounts: [{name: s, mountPath: /dev/shm}]}
  volumes:
  - emptyDir:
      medium: Memory)" +
           size_limit + "\n    name: s\n";
  };
  CHECK(injected(pod("", ""), everything()) == pod("", "\n      sizeLimit: 10168Mi"));
  CHECK(injected(pod("shm-injector.io/size: 3g", "\n      sizeLimit: 2Gi")) ==
        pod("shm-injector.io/size: 3g", "\n      sizeLimit: 3Gi"));
}

TEST_CASE("replicas that share a template by alias share the edit, unless one opts out") {
  const std::string job =
      "apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nMaster: {spec: &s {CONTAINERS}}\n";
  const auto text = injected(job + "Worker: {spec: *s}\n");
  CHECK_THAT(text,
             ContainsSubstring("sizeLimit: 4Gi") && ContainsSubstring("\nWorker: {spec: *s}\n"));
  CHECK_THAT(
      injected(job + "Worker: {metadata: {labels: {shm-injector.io/inject: 'false'}}, spec: *s}"),
      StartsWith(R"(line 4: the alias "*s")"));
}

}  // namespace
}  // namespace shm_injector
