#include <catch2/generators/catch_generators.hpp>

#include "unit/objects.h"

namespace shm_injector::testing {
namespace {

TEST_CASE("an image is known behind any mirror, port, tag and digest") {
  const std::string image = GENERATE(
      "vllm/vllm-openai", "aibrix/official-vllm-openai", "lmsysorg/sglang", "pytorch/pytorch",
      "nvidia/tritonserver", "huggingface/text-generation-inference",
      "nim/meta/llama-3.1-8b-instruct", "rayproject/ray-ml", "jupyter/scipy-notebook",
      "tensorflow/serving", "nvidia/nemo", "deeplearning-platform-release/gcr.io/base-cu121",
      "pytorch-training", "ollama/ollama");
  const std::string prefix = GENERATE("", "docker.io/", "mirror.example.com:5000/cache/operator/");
  const std::string suffix = GENERATE("", ":v1-router", "@sha256:ab", ":1.0@sha256:ab");
  const Object object = pod("8Gi", {{"image", prefix + image + suffix}}).unmarked();
  CAPTURE(prefix, image, suffix);
  CHECK(create(object, at_level({}, Level::kAuto)).decision.matched.starts_with("image:"));
  CHECK(create(object).reason() == "not-ml");
}

TEST_CASE("an empty image is not a known one") {
  const Object object = pod("8Gi", {{"image", ""}}).unmarked();
  CHECK(create(object, at_level({}, Level::kAuto)).reason() == "not-ml");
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

}  // namespace
}  // namespace shm_injector::testing
