#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "unit/objects.h"

namespace shm_injector::testing {
namespace {

const Rules kAtAuto = Rules{}.at(Level::kAuto);

Object with_labels(Object object, const StringMap& labels) {
  for (const auto& [key, value] : labels) object = object.labelled(key, value);
  return object;
}

std::string matched(const Object& object, const Rules& rules = kAtAuto) {
  const Result result = create(object.unmarked(), rules);
  return result.reason() == "not-ml" ? "nothing" : result.decision.matched;
}

struct PlatformRow {
  std::string preset;
  std::string level;
  std::vector<StringMap> pods;  ///< Each is the labels of one of its pods.
};

// clang-format off
const std::vector<PlatformRow> kPlatformRows = {
    {"kubeflow-notebooks", "true", {{{"notebook-name", "x"}}, {{"notebooks.kubeflow.org/workspace-name", "x"}}, {{"opendatahub.io/workbenches", "true"}}}},
    {"kubeflow-training", "true", {{{"training.kubeflow.org/operator-name", "x"}}, {{"training.kubeflow.org/job-name", "x"}}, {{"jobset.sigs.k8s.io/replicatedjob-name", "node"}}, {{"jobset.sigs.k8s.io/replicatedjob-name", "launcher"}}}},
    {"kubeflow-pipelines", "true", {{{"pipelines.kubeflow.org/v2_component", "true"}}, {{"pipeline/runid", "x"}}}},
    {"kserve", "true", {{{"serving.kserve.io/inferenceservice", "x"}}, {{"kserve.io/component", "workload"}}, {{"modelmesh-service", "x"}}, {{"serving.kubeflow.org/inferenceservice", "x"}}}},
    {"jupyterhub", "true", {{{"component", "singleuser-server"}}, {{"app.kubernetes.io/component", "singleuser-server"}}}},
    {"flyte", "true", {{{"flyte.org/managed", "true"}}, {{"execution-id", "x"}, {"task-name", "x"}}}},
    {"katib", "auto", {{{"katib.kubeflow.org/trial", "x"}}}},
    {"kuberay", "auto", {{{"ray.io/is-ray-node", "yes"}}}},
    {"metaflow", "auto", {{{"app.kubernetes.io/name", "metaflow-task"}, {"workflows.argoproj.io/workflow", "x"}}}},
    {"zenml", "auto", {{{"step_name", "x"}, {"run_id", "x"}, {"run_name", "x"}, {"pipeline", "x"}, {"project_id", "x"}}, {{"run", "x"}, {"pipeline", "x"}}}},
    {"mlrun", "auto", {{{"mlrun/class", "job"}}}},
    {"clearml", "auto", {{{"clearml-agent-queue", "x"}}, {{"CLEARML", "agent"}}}},
    {"wandb-launch", "auto", {{{"wandb.ai/monitor", "true"}}}},
    {"determined", "auto", {{{"determined", "x"}}}},
    {"polyaxon", "auto", {{{"app.kubernetes.io/part-of", "polyaxon-runs"}, {"app.kubernetes.io/component", "polyaxon-jobs"}}}},
    {"skypilot", "auto", {{{"skypilot-cluster-name", "x"}}, {{"parent", "skypilot"}}}},
    {"torchx", "auto", {{{"torchx.pytorch.org/app-name", "x"}, {"volcano.sh/job-name", "x"}}}},
    {"hyperpod", "auto", {{{"HPJob", "x"}}}},
    {"seldon", "auto", {{{"seldon-deployment-id", "x"}}, {{"seldon-server-name", "x"}}}},
    {"yatai", "auto", {{{"yatai.ai/bento-deployment", "x"}}}},
    {"kubeai", "auto", {{{"app.kubernetes.io/managed-by", "kubeai"}, {"app", "model"}}}},
    {"kaito", "auto", {{{"kaito.sh/workspace", "x"}}, {{"kaito.sh/ragengine", "x"}}}},
    {"nim", "auto", {{{"app.kubernetes.io/part-of", "nim-service"}}}},
    {"dynamo", "auto", {{{"nvidia.com/dynamo-component-type", "worker"}}, {{"nvidia.com/dynamo-component-type", "decode"}}}},
    {"ome", "auto", {{{"ome.io/inferenceservice", "x"}, {"component", "engine"}}}},
    {"vllm-production-stack", "auto", {{{"app.kubernetes.io/component", "serving-engine"}}, {{"helm-release-name", "x"}, {"model", "x"}}}},
    {"aibrix", "auto", {{{"model.aibrix.ai/name", "x"}}, {{"storm-service-name", "x"}}}},
    {"llm-d", "auto", {{{"llm-d.ai/role", "prefill"}}, {{"llm-d.ai/role", "encode"}}, {{"llm-d.ai/role", "prefill-decode"}}, {{"llm-d.ai/role", "encode-prefill"}}, {{"llm-d.ai/role", "encode-prefill-decode"}}, {{"llm-d.ai/role", "both"}}, {{"llm-d.ai/engine-type", "sglang"}}, {{"llm-d.ai/inferenceServing", "true"}}}},
    {"kthena", "auto", {{{"modelserving.volcano.sh/name", "x"}, {"modelserving.volcano.sh/role", "prefill"}}, {{"modelserving.volcano.sh/name", "x"}, {"modelserving.volcano.sh/role", "leader"}, {"workload.serving.volcano.sh/model-name", "x"}}}},
    {"rolebasedgroup", "auto", {{{"rbg.workloads.x-k8s.io/group-name", "x"}}, {{"rolebasedgroup.workloads.x-k8s.io/name", "x"}}}},
    {"leaderworkerset", "auto", {{{"leaderworkerset.sigs.k8s.io/name", "x"}}}},
    {"jobset", "auto", {{{"jobset.sigs.k8s.io/jobset-name", "x"}, {"jobset.sigs.k8s.io/replicatedjob-name", "workers"}}}},
    {"argo", "named", {{{"workflows.argoproj.io/workflow", "x"}}}},
    {"tekton", "named", {{{"tekton.dev/taskRun", "x"}}}},
    {"airflow", "named", {{{"kubernetes_pod_operator", "True"}}, {{"kubernetes_executor", "True"}}}},
    {"prefect", "named", {{{"prefect.io/flow-run-id", "x"}}}},
    {"dagster", "named", {{{"dagster/run-id", "x"}}}},
    {"spark", "named", {{{"spark-role", "driver"}}, {{"spark-role", "executor"}}}},
    {"dask", "named", {{{"dask.org/component", "worker"}}, {{"gateway.dask.org/cluster", "x"}}}},
    {"volcano", "named", {{{"volcano.sh/job-name", "x"}}}},
    {"appwrapper", "named", {{{"workload.codeflare.dev/appwrapper", "x"}}}},
    {"grove", "named", {{{"grove.io/podclique", "x"}}}},
    {"slinky", "named", {{{"app.kubernetes.io/name", "slurmd"}, {"app.kubernetes.io/component", "worker"}}}},
    {"knative", "named", {{{"serving.knative.dev/revision", "x"}}}},
    {"kueue", "named", {{{"kueue.x-k8s.io/managed", "true"}}}},
    {"kai", "named", {{{"kai.scheduler/queue", "x"}}, {{"runai/queue", "x"}}}},
};
// clang-format on

TEST_CASE("each platform's pods match from its level on, or when it is named") {
  std::set<std::string> tried;
  for (const auto& [preset, level, pods] : kPlatformRows) {
    tried.insert(preset);
    for (const StringMap& labels : pods) {
      CAPTURE(preset, labels.begin()->first);
      const Object object = with_labels(pod("8Gi", {{"name", "node"}}), labels);
      const auto if_level = [&](bool holds) { return holds ? "preset:" + preset : "nothing"; };
      CHECK(matched(object, {}) == if_level(level == "true"));
      CHECK(matched(object) == if_level(level != "named"));
      CHECK(matched(object, {.match = {.presets = {preset}}}) == if_level(true));
      CHECK(matched(object, {.match = {.presets = {}}}) == "nothing");
    }
  }
  CHECK(tried == std::ranges::to<std::set>(known_preset_names()));
  CHECK(matched(notebook(), {}) == "preset:kubeflow-notebooks");
  CHECK(matched(notebook(), {.match = {.presets = {"kserve"}}}) == "nothing");
}

TEST_CASE("a JobSet's job with one of Trainer's names is not Trainer's without its container") {
  const StringMap labels = {
      {"jobset.sigs.k8s.io/jobset-name", "x"},
      {"jobset.sigs.k8s.io/replicatedjob-name", GENERATE("node", "launcher")}};
  const Object other = with_labels(pod("8Gi", {{"name", "launcher"}}), labels);
  CHECK(matched(other, {}) == "nothing");
  CHECK(matched(other) == "preset:jobset");
  CHECK(matched(with_labels(pod(), {{"training.kubeflow.org/job-name", "x"}}), {}) ==
        "preset:kubeflow-training");
}

TEST_CASE("a platform's controllers, routers and downloaders do not match, even when it is named") {
  const StringMap labels = GENERATE(values<StringMap>({
      {{"execution-id", "x"}},
      {{"component", "hub"}},
      {{"katib.kubeflow.org/experiment", "x"}},
      {{"app.kubernetes.io/part-of", "metaflow"}},
      {{"mlrun/class", "build"}},
      {{"app.kubernetes.io/part-of", "polyaxon-runs"},
       {"app.kubernetes.io/component", "polyaxon-cleaners"}},
      {{"app.kubernetes.io/managed-by", "k8s-nim-operator"}},
      {{"nvidia.com/dynamo-component-type", "frontend"}},
      {{"ome.io/inferenceservice", "x"}, {"component", "router"}},
      {{"app.kubernetes.io/component", "router"}, {"helm-release-name", "x"}},
      {{"workflows.argoproj.io/workflow", "x"}, {"workflows.argoproj.io/component", "agent"}},
      {{"app.kubernetes.io/name", "dask-gateway"}},
      {{"jobset.sigs.k8s.io/jobset-name", "x"},
       {"jobset.sigs.k8s.io/replicatedjob-name", "dataset-initializer"}},
      {{"jobset.sigs.k8s.io/jobset-name", "x"},
       {"jobset.sigs.k8s.io/replicatedjob-name", "model-initializer"}},
      {{"llm-d.ai/igw-mode", "llm-d-router-gateway"}},
      {{"llm-d.ai/role", "router"}},
      {{"app", "llm-d-coordinator"}},
      {{"app.kubernetes.io/component", "kthena-router"}},
      {{"app.kubernetes.io/component", "kthena-controller-manager"}},
      {{"modelserving.volcano.sh/name", "x"}, {"modelserving.volcano.sh/role", "lb"}},
      {{"modelserving.volcano.sh/name", "x"}, {"modelserving.volcano.sh/role", "router"}},
      {{"modelserving.volcano.sh/name", "x"}, {"modelserving.volcano.sh/role", "proxy"}},
      {{"app", "kai-resource-reservation"}, {"runai-gpu-group", "x"}},
      {{"app", "scaling-pod"}, {"shared-gpu-pod-name", "x"}},
      {{"run", "nginx"}},
  }));
  const Rules every_preset{.match = {.presets = known_preset_names(), .automatic = true}};
  CHECK(matched(with_labels(pod(), labels), every_preset) == "nothing");
}

TEST_CASE("an image is known behind any mirror, port, tag and digest") {
  const std::string image = GENERATE(
      "vllm/vllm-openai", "aibrix/official-vllm-openai", "lmsysorg/sglang", "pytorch/pytorch",
      "nvidia/tritonserver", "huggingface/text-generation-inference",
      "nim/meta/llama-3.1-8b-instruct", "rayproject/ray-ml", "jupyter/scipy-notebook",
      "tensorflow/serving", "nvidia/nemo", "deeplearning-platform-release/gcr.io/base-cu121",
      "pytorch-training", "ollama/ollama");
  const std::string prefix = GENERATE("", "docker.io/", "mirror.example.com:5000/cache/operator/");
  const std::string suffix = GENERATE("", ":v1-router", "@sha256:ab", ":1.0@sha256:ab");
  const Object object = pod("8Gi", {{"image", prefix + image + suffix}});
  CAPTURE(prefix, image, suffix);
  CHECK(matched(object).starts_with("image:"));
  CHECK(matched(object, {}) == "nothing");
}

TEST_CASE("what only works beside ML is not a known image") {
  const std::string image = GENERATE(
      "lmsysorg/sglang-router:1", "ghcr.io/vllm-project/semantic-router/extproc",
      "kubeflow/pytorch-operator", "quay.io/kuberay/operator:v1",
      "nvcr.io/nvidia/k8s/dcgm-exporter", "nvcr.io/nvidia/k8s-device-plugin",
      "nvidia/cuda:12.4.1-base", "aibrix/vllm-mock", "vllm/vllm-benchmark",
      "llm-d/llm-d-inference-scheduler", "volcano-sh/downloader", "volcano-sh/kthena-router",
      "kubeflownotebookswg/jupyter-web-app", "postgres:pytorch", "vllm.example.com:5000/nginx",
      "example.com/ajax", "example.com/xrayproject/ray", "", "/", ":", "@");
  CAPTURE(image);
  CHECK(matched(pod("8Gi", {{"image", image}})) == "nothing");
}

TEST_CASE("the admin's images match at every level, and an init container's at none") {
  const Rules rules{.match = {.images = {"ml-team/*", "registry:5000/fit", "*/trainer-?"}}};
  const auto with_image = [&](const char* image) {
    return matched(pod("8Gi", {{"image", image}}), rules);
  };
  CHECK(with_image("mirror/ml-team/a/b:1") == "image:ml-team/*");
  CHECK(with_image("registry:5000/fit@sha256:ab") == "image:registry:5000/fit");
  CHECK(with_image("trainer-a") == "image:*/trainer-?");
  CHECK(with_image("html-team/a") == "nothing");
  const json fetch = container("fetch", "", {{"image", "pytorch/pytorch"}});
  CHECK(matched(pod().with_spec({{"initContainers", json::array({fetch})}})) == "nothing");
}

TEST_CASE("auto takes a pod that mounts memory at /dev/shm, and all takes any pod") {
  const Object mounted = pod("8Gi", mounting("v"));
  CHECK(matched(mounted.volumes({memory_volume("v")})) == "volume");
  CHECK(matched(mounted.volumes({{{"name", "v"}, {"emptyDir", json::object()}}})) == "nothing");
  CHECK(matched(pod("8Gi", mounting("v", "/tmp")).volumes({memory_volume("v")})) == "nothing");
  const Rules at_all = Rules{}.at(Level::kAll);
  CHECK(create(pod().unmarked(), at_all).size() == "4Gi");
  CHECK(create(pod().labelled(keys::kInject, "false"), at_all).reason() == "opted-out");
}

TEST_CASE("a helper with an everyday name is one only on its own platform") {
  const Object agent_first = pod().containers({container("agent", "512Mi"), container("main", "")});
  CHECK(create(agent_first).decision.main_container == "agent");
  CHECK(create(agent_first.labelled("seldon-server-name", "x")).decision.main_container == "main");
  for (const char* name : {"supervisor", "artifact-plugin-s3", "tcpxo-daemon"}) {
    CHECK(create(pod().containers({container(name, "512Mi"), container("main", "")})).size() ==
          "2Gi");
  }
  const json with_gpu = container("supervisor", "16Gi", requesting("nvidia.com/gpu", 1));
  CHECK(create(pod().containers({container("logs", "1Gi"), with_gpu})).size() == "8Gi");
}

TEST_CASE("the size follows Kthena's engine, and not the runtime that comes before it") {
  const Object served = pod().containers({container("runtime", ""), container("engine", "1Gi")});
  CHECK(create(served).decision.main_container == "runtime");
  CHECK(create(served.labelled("modelserving.volcano.sh/name", "x")).size() == "512Mi");
}

TEST_CASE("a volume that the user of a platform cannot edit is known as the platform's") {
  const auto supplier = [](const StringMap& labels, const char* volume) {
    const Preset* found = supplier_of({.labels = labels}, {.name = volume});
    return found == nullptr ? "nobody" : found->title;
  };
  CHECK(supplier({{"serving.kserve.io/inferenceservice", "x"}}, "devshm") == "KServe");
  CHECK(supplier({{"jobset.sigs.k8s.io/jobset-name", "x"},
                  {"jobset.sigs.k8s.io/replicatedjob-name", "node"}},
                 "shared-memory") == "Kubeflow Trainer");
  CHECK(supplier({{"training.kubeflow.org/job-name", "x"}}, "shared-memory") == "nobody");
  StringMap kthena = {{"modelserving.volcano.sh/name", "x"}};
  CHECK(supplier(kthena, "dshm") == "nobody");
  kthena["workload.serving.volcano.sh/model-name"] = "x";
  CHECK(supplier(kthena, "dshm") == "Kthena");
}

TEST_CASE("KubeRay's volume at the limit draws no warning, and another author's does") {
  const Object at_limit =
      pod("8G", mounting("shared-mem")).volumes({memory_volume("shared-mem", "8G")});
  CHECK(create(at_limit.labelled("ray.io/is-ray-node", "yes")).warnings().empty());
  CHECK(create(at_limit).warnings().contains("is not under"));
}

}  // namespace
}  // namespace shm_injector::testing
