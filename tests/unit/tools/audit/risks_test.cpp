#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/tools/audit/audit_fixtures.h"

namespace shm_injector::audit {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kGpu = "containers: [{name: a, resources: {limits: {nvidia.com/gpu: 2}}}]";

/// The main container mounts a Memory emptyDir. `others` goes on after it in the spec.
std::string mounted(const std::string& size, const std::string& others = "]",
                    const std::string& volume = "shm", const std::string& limit = "8Gi") {
  return "volumes: [{name: " + volume + ", emptyDir: {medium: Memory, sizeLimit: " + size +
         "}}], containers: [{name: train, resources: {limits: {memory: " + limit +
         "}}, volumeMounts: [{name: " + volume + ", mountPath: /dev/shm}]}" + others;
}

std::string owned_by(const std::string& version, const std::string& kind, const std::string& name,
                     const std::string& label = "a: b") {
  return "labels: {shm-injector.io/workload: ml, " + label +
         "}, ownerReferences: [{apiVersion: " + version + ", kind: " + kind + ", name: " + name +
         ", controller: true}]";
}

TEST_CASE("each risk and note is found, with the size that cures it") {
  const auto [listing, found, at_risk] = GENERATE(table<std::string, std::string, std::size_t>({
      {pod(), "default-size 4Gi;", 1},
      {pod(mounted("null")), "uncapped 7372Mi;", 1},
      {pod(mounted("null", "]", "shm", "null")), "uncapped 2Gi;", 1},
      {pod(mounted("8Gi")), "over-limit 7372Mi;", 1},
      {pod(mounted("4100M")), "unaligned 3910Mi;", 1},
      {pod(mounted("512m")), "unaligned 4Gi;", 1},
      {pod(mounted("4Gi", ", {name: side}]")), "partly-mounted 4Gi;", 1},
      {pod(mounted("4Gi", "], initContainers: [{name: side, restartPolicy: Always}]")),
       "partly-mounted 4Gi;", 1},
      {pod(mounted("9Gi", ", {name: side}]")), "over-limit 7372Mi;partly-mounted 7372Mi;", 1},
      {pod(kGpu, "labels: {}"), "unmatched-accelerator 16Gi;", 0},
      {pod(mounted("1Gi")), "far-below 4Gi;", 0},
      {pod(mounted("8Gi", "]", "shared-mem"), "labels: {ray.io/node-type: head}"),
       "kuberay-at-limit 8Gi;", 0},
      {pod(mounted("8Gi", "]", "shared-mem")), "over-limit 7372Mi;", 1},
      // Nothing to report:
      {pod(mounted("2Gi")), "", 0},
      {pod(mounted("4Gi", ", {name: istio-proxy}], initContainers: [{name: fetch}]")), "", 0},
      {pod(mounted("null"), "labels: {}"), "", 0},
      {pod(kGpu + ", hostIPC: true"), "", 0},
      {pod(kGpu, "labels: {shm-injector.io/inject: 'false'}"), "", 0},
      {pod("containers: [{name: a, resources: {limits: {memory: 128Mi}}}]"), "", 0},
      {pod() + "status: {phase: Succeeded}\n", "", 0},
      {pod(kGpu, kMlLabel + ", deletionTimestamp: '2026-01-02T00:00:00Z'"), "", 0},
  }));
  CAPTURE(listing);
  const auto report = audit_of(listing);
  std::string text;
  for (const auto& finding : report.findings) {
    text +=
        std::string(code_of(finding.risk.code)) + ' ' + format_quantity(*finding.risk.size) + ';';
  }
  CHECK(text == found);
  CHECK(report.pods_at_risk == at_risk);
}

TEST_CASE("pods are grouped by what a person would restart") {
  const auto [metadata, owner, command] = GENERATE(table<std::string, std::string, std::string>({
      {owned_by("apps/v1", "ReplicaSet", "web-5d", "pod-template-hash: 5d"), "Deployment/web",
       "kubectl -n team rollout restart deployment/web"},
      {owned_by("apps/v1", "ReplicaSet", "web"), "ReplicaSet/web",
       "kubectl -n team delete pod a b"},
      {owned_by("apps/v1", "StatefulSet", "lab", "notebook-name: lab"), "Notebook/lab",
       "kubectl -n team delete pod a b"},
      {owned_by("kubeflow.org/v1", "PyTorchJob", "bert"), "PyTorchJob/bert",
       "kubectl -n team delete pod a b"},
      {owned_by("v1", "ReplicationController", "web-3") +
           ", annotations: {openshift.io/deployment-config.name: web}",
       "DeploymentConfig/web", "oc -n team rollout latest deploymentconfig.apps.openshift.io/web"},
  }));
  const auto findings = audit_of(pod(kGpu, metadata, "b") + pod(kGpu, metadata, "a")).findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].owner.kind + '/' + findings[0].owner.name == owner);
  CHECK(findings[0].pods == std::vector<std::string>{"a", "b"});
  CHECK(findings[0].fix.commands.back() == command);
}

TEST_CASE("a notebook is resized by its annotation, and a stop and start") {
  const auto metadata = owned_by("apps/v1", "StatefulSet", "lab", "notebook-name: lab");
  const auto commands = audit_of(pod(mounted("8Gi"), metadata)).findings.at(0).fix.commands;
  REQUIRE(commands.size() == 3);
  CHECK_THAT(commands[1],
             ContainsSubstring("notebook.kubeflow.org/lab shm-injector.io/size=7372Mi"));
  CHECK(commands[2].ends_with(" kubeflow-resource-stopped-"));
}

TEST_CASE("a name from a file stays one word in a command, and text on a terminal") {
  const auto finding = audit_of(pod(kGpu, kMlLabel, R"("a;b\e")")).findings.at(0);
  CHECK(finding.pods[0] == R"(a;b\x1b)");
  CHECK_THAT(finding.fix.commands.back(), ContainsSubstring(R"(-f 'team-a;b\x1b.shm.json')"));
  CHECK_THAT(*(finding.fix.commands.end() - 2), ContainsSubstring(R"( 'pod/a;b\x1b' )"));
}

}  // namespace
}  // namespace shm_injector::audit
