#include <catch2/generators/catch_generators.hpp>

#include "unit/objects.h"

namespace shm_injector::testing {
namespace {

/// Of an unlabelled pod with no memory limit, so 8Gi for each device that is seen.
std::string size_at_auto(const Object& object) {
  return create(object.unmarked(), Rules{}.at(Level::kAuto)).size();
}

json claiming(const Names& claims) {
  json resources;
  for (const auto& name : claims) resources["claims"].push_back({{"name", name}});
  return {{"resources", resources}};
}

TEST_CASE("a resource that counts devices gives their number") {
  const std::string resource =
      GENERATE("nvidia.com/gpu", "nvidia.com/gpu.shared", "nvidia.com/mig-1g.5gb", "amd.com/gpu",
               "amd.com/cpx_nps4", "intel.com/gpu", "intel.com/gaudi", "gpu.intel.com/i915",
               "gpu.intel.com/xe", "habana.ai/gaudi", "aws.amazon.com/neuron",
               "aws.amazon.com/neurondevice", "google.com/tpu", "huawei.com/Ascend910B4-1",
               "cambricon.com/mlu370", "volcano.sh/vgpu-number", "hygon.com/dcunum",
               "ibm.com/spyre_pf_tier0", "deviceclass.resource.kubernetes.io/gpu.nvidia.com",
               "deviceclass.resource.kubernetes.io/gaudi.intel.com");
  CAPTURE(resource);
  CHECK(size_at_auto(pod("", requesting(resource, 3))) == "24Gi");
}

TEST_CASE("a resource that counts memory or cores shows one device") {
  const std::string resource = GENERATE(
      "nvidia.com/gpumem", "nvidia.com/gpucores", "huawei.com/Ascend910B-memory",
      "aws.amazon.com/neuroncore", "cambricon.com/mlu.smlu.vmemory", "cambricon.com/mlumem",
      "aliyun.com/gpu-mem", "tencent.com/vcuda-core", "koordinator.sh/gpu");
  CAPTURE(resource);
  const json share = requesting(resource, 3000);
  CHECK(size_at_auto(pod("", share)) == "8Gi");
  CHECK(size_at_auto(pod("", merged(share, requesting("nvidia.com/gpu", 2)))) == "16Gi");
  CHECK(create(pod("", share), {.accelerator_resources = {"*/*"}}).size() == "8Gi");
}

TEST_CASE("other devices are not accelerators") {
  const std::string resource =
      GENERATE("intel.com/qat", "nvidia.com/priority", "gpu.intel.com/i915_monitoring", "rdma/hca",
               "deviceclass.resource.kubernetes.io/compute-domain-daemon.nvidia.com",
               "deviceclass.resource.kubernetes.io/dra.net");
  CHECK(size_at_auto(pod("", requesting(resource, 1))) == "no patch");
}

TEST_CASE("a claim counts as one accelerator, and ranks below a named one") {
  const json claim = claiming({"gpu"});
  CHECK(size_at_auto(pod("", claim)) == "8Gi");
  CHECK(size_at_auto(pod().containers({container("logs", "2Gi"), container("a", "", claim)})) ==
        "8Gi");
  const json named = container("b", "2Gi", requesting("nvidia.com/gpu", 1));
  CHECK(size_at_auto(pod().containers({container("a", "64Gi", claim), named})) == "1Gi");
  CHECK(size_at_auto(
            pod("", merged(claiming({"nic0", "nic1"}), requesting("nvidia.com/gpu", 1)))) == "8Gi");
}

TEST_CASE("a fraction of a GPU is asked for by annotation") {
  const Object two = pod().containers({container("a", ""), container("b", "6Gi")});
  CHECK(size_at_auto(two.annotated("gpu-fraction", "0.5")) == "8Gi");
  CHECK(size_at_auto(
            two.annotated("gpu-memory", "2000").annotated("gpu-fraction-num-devices", "2")) ==
        "16Gi");
  CHECK(size_at_auto(
            two.annotated("gpu-fraction", "0.5").annotated("gpu-fraction-container-name", "b")) ==
        "3Gi");
  CHECK(size_at_auto(two.annotated("gpu-memory", "plenty")) == "no patch");
  const Object by_name = two.annotated("nvidia.com/container.a.gpu-memory.request", "40G");
  CHECK(size_at_auto(by_name.annotated("gpu-fraction-num-devices", "2")) == "16Gi");
  CHECK(size_at_auto(two.annotated("nvidia.com/container.b.gpu-memory.limit", "4Gi")) == "3Gi");
  CHECK(size_at_auto(two.annotated("nvidia.com/container.c.gpu-memory.limit", "4Gi")) ==
        "no patch");
}

TEST_CASE("a pod that only holds a GPU for other pods is not ML") {
  const auto holding = [](const char* name) {
    return pod().containers({container(name, "", requesting("nvidia.com/gpu", 1))});
  };
  CHECK(size_at_auto(holding("resource-reservation")) == "no patch");
  CHECK(size_at_auto(holding("scaling-pod")) == "no patch");
  CHECK(size_at_auto(holding("train")) == "8Gi");
}

}  // namespace
}  // namespace shm_injector::testing
