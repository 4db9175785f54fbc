#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/tools/audit/audit_fixtures.h"

namespace shm_injector::audit {
namespace {

using Catch::Matchers::ContainsSubstring;

using Commands = std::vector<std::string>;

const std::string kOptedInTeam =
    "---\nkind: Namespace\nmetadata: {name: team, labels: {shm-injector.io/enabled: 'true'}}\n";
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
      {pod_yaml(), "default-size 4Gi;", 1},
      {pod_yaml(mounted("null")), "uncapped 8128Mi;", 1},
      {pod_yaml(mounted("null", "]", "shm", "null")), "uncapped 2Gi;", 1},
      {pod_yaml(mounted("8Gi")), "over-limit 8128Mi;", 1},
      {pod_yaml(mounted("4100M")), "unaligned 3910Mi;", 1},
      {pod_yaml(mounted("100M")), "unaligned 95Mi;", 1},
      {pod_yaml(mounted("512m")), "unaligned 4Gi;", 1},
      {pod_yaml(mounted("4Gi", ", {name: side}]")), "partly-mounted 4Gi;", 1},
      {pod_yaml(mounted("4Gi", "], initContainers: [{name: side, restartPolicy: Always}]")),
       "partly-mounted 4Gi;", 1},
      {pod_yaml(mounted("9Gi", ", {name: side}]")), "over-limit 8128Mi;partly-mounted 8128Mi;", 1},
      {pod_yaml(kGpu, "labels: {}"), "unmatched-accelerator 16Gi;", 0},
      {pod_yaml(mounted("null"), "labels: {}"), "unmatched 8128Mi;", 0},
      {pod_yaml(mounted("1Gi")), "far-below 4Gi;", 0},
      {pod_yaml(mounted("8Gi", "]", "shared-mem"), "labels: {ray.io/node-type: head}"),
       "kuberay-at-limit 8Gi;", 0},
      {pod_yaml(mounted("8Gi", "]", "shared-mem")), "over-limit 8128Mi;", 1},
      // Nothing to report:
      {pod_yaml(mounted("2Gi")), "", 0},
      {pod_yaml(mounted("4Gi", ", {name: istio-proxy}], initContainers: [{name: fetch}]")), "", 0},
      {pod_yaml(kGpu + ", hostIPC: true"), "", 0},
      {pod_yaml(kGpu, "labels: {shm-injector.io/inject: 'false'}"), "", 0},
      {pod_yaml("containers: [{name: a, resources: {limits: {memory: 128Mi}}}]"), "", 0},
      {pod_yaml() + "status: {phase: Succeeded}\n", "", 0},
      {pod_yaml(kGpu, kMlLabel + ", deletionTimestamp: '2026-01-02T00:00:00Z'"), "", 0},
  }));
  CAPTURE(listing);
  const auto report = audit_of(listing);
  std::string listed;
  for (const auto& finding : report["findings"])
    listed += text(finding["code"]) + ' ' + text(finding["size"]) + ';';
  CHECK(listed == found);
  CHECK(report["podsAtRisk"] == at_risk);
}

TEST_CASE("pods are grouped by what a person would restart, and only a rollout is a command") {
  const auto deployment = [](const std::string& label) {
    return owned_by("apps/v1", "ReplicaSet", "web-5d", "pod-template-hash: 5d, " + label);
  };
  const auto [metadata, owner, advice,
              command] = GENERATE_COPY(table<std::string, std::string, std::string, std::string>({
      {deployment("a: b"), "Deployment/web", "roll out",
       "kubectl -n team rollout restart deployment/web"},
      {owned_by("apps/v1", "DaemonSet", "web"), "DaemonSet/web", "roll out",
       "kubectl -n team rollout restart daemonset/web"},
      {owned_by("v1", "ReplicationController", "web-3") +
           ", annotations: {openshift.io/deployment-config.name: web}",
       "DeploymentConfig/web", "roll out",
       "oc -n team rollout latest deploymentconfig.apps.openshift.io/web"},
      {owned_by("apps/v1", "ReplicaSet", "web"), "ReplicaSet/web", "make new pods", ""},
      {owned_by("batch/v1", "Job", "fit"), "Job/fit", "submit it again", ""},
      {owned_by("example.com/v1", "Sweep", "fit"), "Sweep/fit", "Have the Sweep make new pods", ""},
      {owned_by("apps/v1", "StatefulSet", "lab", "notebook-name: lab"), "Notebook/lab",
       "stop and start the notebook", ""},
      {owned_by("kubeflow.org/v1", "PyTorchJob", "bert", "training.kubeflow.org/job-name: bert"),
       "PyTorchJob/bert", "submit the job again", ""},
      {deployment("serving.kserve.io/inferenceservice: a"), "Deployment/web",
       "edit the InferenceService", ""},
      {deployment("serving.knative.dev/revision: a"), "Deployment/web", "a new revision", ""},
      {deployment("kueue.x-k8s.io/managed: 'true'"), "Deployment/web", "wait in its queue", ""},
      {owned_by("v1", "Pod", "driver", "spark-role: executor"), "Pod/driver", "resubmit", ""},
  }));
  CAPTURE(metadata);
  const auto findings = audit_of(pod_yaml(kGpu, metadata, "b") + pod_yaml(kGpu, metadata, "a") +
                                 kOptedInTeam)["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(text(findings[0]["owner"]["kind"]) + '/' + text(findings[0]["owner"]["name"]) == owner);
  CHECK(findings[0]["pods"] == std::vector<std::string>{"a", "b"});
  CHECK_THAT(text(findings[0]["advice"]), ContainsSubstring(advice));
  CHECK(findings[0]["commands"] == (command.empty() ? Commands{} : Commands{command}));
}

TEST_CASE(
    "no risk of any platform's pod, or of a bare pod or Job, gets a command that touches pods") {
  const std::string spec = GENERATE(kGpu, mounted("null"), mounted("8Gi"), mounted("4100M"),
                                    mounted("1Gi"), mounted("4Gi", ", {name: side}]"));
  std::vector<std::string> pods = {kMlLabel, owned_by("batch/v1", "Job", "fit")};
  for (const Preset& platform : known_presets()) {
    std::string labels;
    for (const auto& [key, op, values] : platform.selectors.front().requirements) {
      if (op == LabelRequirement::Operator::kExists) labels += key + ": x, ";
      if (op == LabelRequirement::Operator::kIn) labels += key + ": '" + values.front() + "', ";
    }
    if (!platform.recreate.empty())
      pods.push_back(owned_by("apps/v1", "StatefulSet", "a", labels + "a: b"));
  }
  for (const auto& metadata : pods) {
    CAPTURE(spec, metadata);
    const auto fix = first_finding(pod_yaml(spec, metadata) + kOptedInTeam);
    CHECK_FALSE(text(fix["advice"]).empty());
    for (const auto& command : fix["commands"])
      CHECK_THAT(text(command), ContainsSubstring(" annotate notebook."));
  }
}

TEST_CASE("a rollout that may be undone or refused is not a command") {
  const auto set = [](const std::string& metadata, const std::string& spec) {
    return kOptedInTeam + "---\nkind: StatefulSet\nmetadata: {name: db, namespace: team, " +
           metadata + "}\nspec: {" + spec + "}\n";
  };
  const auto secured_at = [](const std::string& hour) {
    return "---\nkind: Namespace\nmetadata: {name: team, labels: {shm-injector.io/enabled: 'true', "
           "pod-security.kubernetes.io/enforce: restricted}, managedFields: [{time: '2026-01-01T" +
           hour +
           ":00:00Z', fieldsV1: {'f:metadata': {'f:labels': "
           "{'f:pod-security.kubernetes.io/enforce': {}}}}}]}\n";
  };
  const auto [rest, advice] = GENERATE_COPY(table<std::string, std::string>({
      {set("ownerReferences: [{kind: Cluster, name: c}]", ""), "it belongs to Cluster c"},
      {set("", "updateStrategy: {type: OnDelete}"), "OnDelete"},
      {secured_at("13"), "Pod Security"},
      {secured_at("11"), "roll out new pods"},
  }));
  const auto fix = first_finding(pod_yaml(kGpu, owned_by("apps/v1", "StatefulSet", "db")) + rest);
  CHECK_THAT(text(fix["advice"]), ContainsSubstring(advice));
  CHECK(fix["commands"].empty() == (advice != "roll out new pods"));
}

TEST_CASE("a notebook is resized by its annotation, and its user restarts it") {
  const auto metadata = owned_by("apps/v1", "StatefulSet", "lab", "notebook-name: lab");
  CHECK(first_finding(pod_yaml(mounted("8Gi"), metadata) + kOptedInTeam)["commands"] ==
        Commands{"kubectl -n team annotate notebook.kubeflow.org/lab shm-injector.io/size=8128Mi "
                 "--overwrite"});
}

TEST_CASE("a pod with 64Mi that failed or is crash-looping is a victim") {
  const auto status = [](const std::string& phase, const std::string& state) {
    return "status: {phase: " + phase + ", containerStatuses: [{state: {" + state + "}}]}\n";
  };
  const std::string failed = status("Failed", "terminated: {exitCode: 135}");
  const auto [listing, found,
              at_risk] = GENERATE_COPY(table<std::string, std::string, std::size_t>({
      {pod_yaml() + failed, "failed", 0},
      {pod_yaml(kGpu, "labels: {}") + failed, "failed", 0},
      {pod_yaml() + status("Running", "waiting: {reason: CrashLoopBackOff}"), "default-size", 1},
      {pod_yaml() + status("Failed, reason: Evicted", "terminated: {exitCode: 137}"), "", 0},
      {pod_yaml(mounted("null")) + failed, "", 0},
      {pod_yaml("containers: [" + kTrain + "]", "labels: {}") + failed, "", 0},
  }));
  CAPTURE(listing);
  const auto report = audit_of(listing);
  CHECK((report["findings"].empty() ? "" : text(report["findings"][0]["code"])) == found);
  CHECK(report["victims"] == (found.empty() ? 0 : 1));
  CHECK(report["podsAtRisk"] == at_risk);
  CHECK(report["pods"] == at_risk);
}

TEST_CASE("a lowered size is told, with each bound that has to rise") {
  const auto lowered = [](const std::string& asked, const std::string& given,
                          const std::string& around) {
    return first_finding(pod_yaml(mounted(given, "]", "shm-injector"),
                                  "annotations: {shm-injector.io/size: " + asked +
                                      ", shm-injector.io/applied: added shm-injector " + given +
                                      "}") +
                         around);
  };
  const auto by_maximum = lowered("4Gi", "1Gi", "");
  CHECK(by_maximum["detail"] ==
        "4Gi was asked for and 1Gi given, the maximum in the webhook's configuration.");
  CHECK_THAT(text(by_maximum["advice"]), ContainsSubstring("raise size.max from 1Gi to 4Gi") &&
                                             !ContainsSubstring("memory limit"));
  CHECK_THAT(text(lowered("16Gi", "8128Mi", installation("size: {max: 12Gi}"))["advice"]),
             ContainsSubstring("raise size.max from 12Gi to 16Gi") &&
                 ContainsSubstring("memory limit must grow"));
}

TEST_CASE("a pod that was resized in place is judged by what its template would give") {
  const auto metadata =
      owned_by("apps/v1", "StatefulSet", "db") + ", managedFields: [{subresource: resize}]";
  const std::string owner =
      "---\nkind: StatefulSet\nmetadata: {name: db, namespace: team}\nspec: {template: {spec: "
      "{containers: [{name: train, resources: {limits: {memory: 2Gi}}}]}}}\n" +
      kOptedInTeam;
  CHECK(first_finding(pod_yaml("containers: [" + kTrain + "]", metadata) + owner)["size"] == "1Gi");
  const auto lowered = first_finding(pod_yaml(mounted("1Gi", "]", "shm", "1Gi"), metadata) + owner);
  CHECK(lowered["size"] == "1Gi");
  CHECK(lowered["commands"] == Commands{"kubectl -n team rollout restart statefulset/db"});
}

TEST_CASE("a rollout cures a looping pod of a Deployment, and not of a StatefulSet") {
  const auto fix_for = [](const std::string& metadata) {
    const auto report = audit_of(pod_yaml(mounted("4Gi"), metadata) +
                                 "status: {containerStatuses: [{name: train, lastState: "
                                 "{terminated: {reason: OOMKilled}}}]}\n" +
                                 kOptedInTeam);
    CHECK(report["podsAtRisk"] == 1);
    return report["findings"][0];
  };
  CHECK(fix_for(owned_by("apps/v1", "ReplicaSet", "web-5d", "pod-template-hash: 5d"))["commands"] ==
        Commands{"kubectl -n team rollout restart deployment/web"});
  const auto fix = fix_for(owned_by("apps/v1", "StatefulSet", "db"));
  CHECK((fix["commands"].empty() && text(fix["advice"]).contains("Delete the pod")));
}

TEST_CASE("existing: raise is offered where it would cure, and counted on once it is set") {
  const auto values = [](const std::string& listing) { return first_finding(listing)["values"]; };
  const Commands raise = {R"(config.existing="raise")"};
  CHECK(values(pod_yaml(mounted("1Gi"))) == raise);
  CHECK(values(pod_yaml(mounted("256M"))) == raise);
  CHECK(values(pod_yaml(mounted("1Gi")) + installation("namespaces: [{names: [team]}]")) ==
        Commands{R"(config.namespaces[0].existing="raise")"});
  CHECK(values(pod_yaml(mounted("5000M"))).empty());
  CHECK(values(pod_yaml(mounted("9Gi"))).empty());
  CHECK(values(pod_yaml(mounted("1Gi"), "labels: {notebook-name: lab}")).empty());

  const auto older = first_finding(pod_yaml(mounted("1Gi")) + installation("existing: raise"));
  CHECK((older["code"] == "far-below" && older["size"] == "4Gi" && older["values"].empty()));
  CHECK_THAT(text(older["advice"]), !ContainsSubstring("sizeLimit"));
}

TEST_CASE(
    "a pod that is older than its size label, or than existing: raise, only needs a new pod") {
  const auto asking = first_finding(
      pod_yaml(mounted("256Mi"), "labels: {shm-injector.io/size: 6Gi}") + installation());
  CHECK((asking["code"] == "far-below" && asking["size"] == "6Gi"));
  auto spec = mounted("2Gi");
  spec.insert(spec.find("resources"), "args: [--object-store-memory=3000000000], ");
  const auto needing = first_finding(pod_yaml(spec) + installation("existing: raise"));
  CHECK(needing["code"] == "below-arguments");
  CHECK_THAT(text(needing["advice"]), ContainsSubstring("create the pod again") &&
                                          !ContainsSubstring("sizeLimit") &&
                                          !ContainsSubstring("annotation"));
}

TEST_CASE("a cure names joblib's variable exactly where it draws joblib into memory") {
  const auto names_it = [](const std::string& spec) {
    const auto listing = pod_yaml(spec, owned_by("apps/v1", "DaemonSet", "a"));
    const auto finding = first_finding(listing);
    const bool is_named = text(finding["advice"]).contains("JOBLIB");
    CHECK(finding["commands"].dump().contains("JOBLIB") == is_named);
    return is_named;
  };
  CHECK(names_it(mounted("1Gi")));
  CHECK(names_it(mounted("4Gi", ", {name: side}]")));
  CHECK_FALSE(names_it(mounted("null", "]", "shm", "null")));
}

TEST_CASE("our keys are found where they do nothing") {
  const std::string size = "{annotations: {shm-injector.io/size: 1Gi}}";
  const auto [object, owner] = GENERATE_COPY(table<std::string, std::string>({
      {"kind: Namespace\nmetadata: {name: a, annotations: {shm-injector.io/size: 8Gi}}",
       "Namespace"},
      {"kind: CronJob\nspec: {jobTemplate: {metadata: " + size + "}}", "CronJob"},
      {"kind: Job\nmetadata: " + size, "Job"},
      {"kind: Pod\nmetadata: {name: a, annotations: {shm-injector.io/workload: ml}}", "Pod"},
      {"kind: Pod\nmetadata: {name: a, labels: {shm-injector.io/size: 8Gi}}", ""},
      {"kind: Job\nmetadata: " + size + "\nspec: {template: {metadata: " + size + "}}", ""},
  }));
  std::string found;
  const auto report = audit_of(pod_yaml(mounted("4Gi")) + "---\n" + object);
  for (const auto& finding : report["findings"]) {
    CHECK(finding["code"] == "misplaced-key");
    found += text(finding["owner"]["kind"]);
  }
  CHECK(found == owner);
}

TEST_CASE("a name from a file stays one word in a command, and text on a terminal") {
  const auto metadata = owned_by("apps/v1", "DaemonSet", R"("c d;\e")");
  const auto finding = first_finding(pod_yaml(kGpu, metadata, R"("a;b\e")"));
  CHECK(finding["pods"][0] == R"(a;b\x1b)");
  CHECK(finding["commands"].back() == R"(kubectl -n team rollout restart 'daemonset/c d;\x1b')");
  const auto notebook = owned_by("apps/v1", "StatefulSet", "a", "notebook-name: --all");
  CHECK_THAT(text(first_finding(pod_yaml(mounted("8Gi"), notebook))["commands"].back()),
             ContainsSubstring(" annotate notebook.kubeflow.org/--all "));
}

}  // namespace
}  // namespace shm_injector::audit
