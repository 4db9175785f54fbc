#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/tools/audit/audit_fixtures.h"

namespace shm_injector::audit {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kOptIn = "namespaceSelector: {matchLabels: {shm-injector.io/enabled: 'true'}}";

std::string team(const std::string& metadata = "labels: {shm-injector.io/enabled: 'true'}") {
  return "---\nkind: Namespace\nmetadata: {name: team, " + metadata + "}\n";
}

std::string team_opted_in_at(const std::string& hour, const std::string& other_field = "") {
  return team("labels: {shm-injector.io/enabled: 'true'}, managedFields: [{time: '2026-01-01T" +
              hour +
              ":00:00Z', fieldsV1: {'f:metadata': {'f:labels': {'f:shm-injector.io/enabled': {}, " +
              other_field + "}}}}]");
}

std::string webhook(const std::string& fields = kOptIn, const std::string& hour = "01",
                    const std::string& entry = "pods.shm-injector.io") {
  return "---\nkind: MutatingWebhookConfiguration\nmetadata: {name: zz, creationTimestamp: "
         "'2026-01-01T" +
         hour + ":00:00Z'}\nwebhooks: [{name: " + entry +
         ", clientConfig: {service: {namespace: system}}, " + fields + "}]\n";
}

std::string replica(const std::string& config, const std::string& ready = "'True'",
                    const std::string& namespace_name = "system") {
  return "---\nkind: Pod\nmetadata: {name: r, namespace: " + namespace_name +
         ", labels: {app.kubernetes.io/name: shm-injector}, annotations: "
         "{shm-injector.io/config: '" +
         config +
         "'}}\nspec: {hostIPC: true, containers: [{name: a}]}\nstatus: {conditions: [{type: Ready, "
         "status: " +
         ready + "}]}\n";
}

TEST_CASE("each way to be missed has its cause") {
  const auto [cluster, cause] = GENERATE(table<std::string, std::string>({
      {team() + webhook(kOptIn, "01", "another.example.com"), "not-installed"},
      {team("labels: {}") + webhook(), "not-opted-in"},
      {team("labels: {shm-injector.io/enabled: 'False'}") + webhook(), "not-opted-in"},
      {team("labels: {shm-injector.io/enabled: 'True'}") + webhook(), "label-near-miss"},
      {team("labels: {shm-injector.io/enabled: 'yes'}") + webhook(), "label-near-miss"},
      {team("labels: {shm-injector/enable: 'true'}") + webhook(), "label-near-miss"},
      {team("annotations: {shm-injector.io/enabled: 'true'}") + webhook(), "label-near-miss"},
      {team("labels: {tier: web}") + webhook("namespaceSelector: {matchLabels: {tier: gpu}}"),
       "not-opted-in"},
      {webhook("namespaceSelector: {matchExpressions: "
               "[{key: kubernetes.io/metadata.name, operator: NotIn, values: [team]}]}"),
       "namespace-excluded"},
      {team() + webhook("objectSelector: {matchLabels: {a: b}}"), "pod-not-selected"},
      {team() + webhook() + replica("mode: report"), "report-mode"},
      {team() + webhook(kOptIn, "13"), "older-than-webhook"},
      {team_opted_in_at("13") + webhook(), "older-than-opt-in"},
      {team_opted_in_at("13", "'f:owner': {}") + webhook(), "unknown"},
      {team_opted_in_at("11") + webhook(), "call-failed"},
      {team_opted_in_at("12") + webhook(), "unknown"},
      {team() + webhook("matchConditions: [{name: a}]"), "unknown"},
      {webhook(), "unknown"},
      {team(), "unknown"},
  }));
  CAPTURE(cluster);
  CHECK(first_finding(pod_yaml() + cluster)["cause"] == cause);
}

TEST_CASE("a pod that changed after its admission is not put down to a failed call") {
  const auto [fields, cause] = GENERATE(table<std::string, std::string>({
      {"subresource: resize", "changed-since"},
      {"fieldsV1: {'f:metadata': {'f:labels': {}}}", "unknown"},
      {"fieldsV1: {'f:metadata': {'f:labels': {}}, 'f:spec': {}}", "call-failed"},
  }));
  const auto changed =
      pod_yaml("containers: [" + kTrain + "]", kMlLabel + ", managedFields: [{" + fields + "}]");
  CHECK(first_finding(changed + team() + webhook())["cause"] == cause);
}

TEST_CASE("each namespace is judged at its own level, or at the one that is asked for") {
  const auto [label, asked, found, command] =
      GENERATE(table<std::string, Level, std::string, std::string>({
          {"'true'", Level::kTrue, "unmatched", "auto"},
          {"auto", Level::kTrue, "default-size", ""},
          {"all", Level::kTrue, "default-size", ""},
          {"'true'", Level::kAuto, "default-size", "auto"},
          {"All", Level::kAuto, "default-size", "all"},
      }));
  CAPTURE(label, asked);
  const auto listing = pod_yaml("containers: [{name: a, image: vllm/vllm-openai}]", "labels: {}") +
                       team("labels: {shm-injector.io/enabled: " + label + "}");
  const auto finding = first_finding(listing, asked);
  CHECK(finding["code"] == found);
  CHECK((finding["commands"].empty() ? "" : text(finding["commands"][0])) ==
        (command.empty()
             ? ""
             : "kubectl label namespace team shm-injector.io/enabled=" + command + " --overwrite"));
}

TEST_CASE("under a custom selector only the configuration can raise the level") {
  const auto fix =
      first_finding(pod_yaml("containers: [{name: a, image: vllm/vllm-openai}]", "labels: {}") +
                    team("labels: {a: b}") + webhook("namespaceSelector: {matchLabels: {a: b}}"));
  CHECK_THAT(text(fix["advice"]), ContainsSubstring("Set match.auto: true"));
  CHECK(fix["commands"].empty());
}

TEST_CASE("the fix follows the release's own selector") {
  const auto report =
      audit_of(pod_yaml() + team("labels: {frozen: x}") +
               webhook("namespaceSelector: {matchLabels: {part-of: kubeflow}, "
                       "matchExpressions: [{key: frozen, operator: DoesNotExist}]}"));
  CHECK(report["findings"][0]["commands"][0] ==
        "kubectl label namespace team part-of=kubeflow frozen- --overwrite");
}

TEST_CASE("a ready replica's configuration counts, and no stranger's") {
  const auto report =
      audit_of(pod_yaml() + team() + webhook() + replica("size: {percent: 10}", "'True'", "team") +
               replica("size: {percent: 20}", "'False'") + replica("size: {percent: 75}"));
  CHECK(report["findings"][0]["size"] == "6Gi");
  CHECK_THAT(text(report["caveats"][0]), ContainsSubstring("rollout"));
}

TEST_CASE("a configuration that cannot be used is owned up to") {
  const auto report =
      audit_of(pod_yaml() + team() + webhook() + GENERATE(as<std::string>(), "", replica("a: b")));
  CHECK(report["findings"][0]["size"] == "4Gi");
  CHECK_THAT(text(report["unchecked"][0]["why"]), ContainsSubstring("the defaults are assumed"));
}

TEST_CASE("match.all means all the pods that the webhook is sent") {
  const auto rest = pod_yaml("containers: [" + kTrain + "]", "labels: {}") + webhook() +
                    replica("match: {all: true}");
  CHECK(audit_of(team() + rest)["podsAtRisk"] == 1);
  CHECK(audit_of(team("labels: {}") + rest)["podsAtRisk"] == 0);
}

TEST_CASE("of two releases, the one that selects the namespace judges") {
  const auto other = webhook("namespaceSelector: {matchLabels: {a: b}}");
  CHECK(first_finding(pod_yaml() + team() + other + webhook())["cause"] == "call-failed");
}

}  // namespace
}  // namespace shm_injector::audit
