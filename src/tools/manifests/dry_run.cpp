#include "tools/manifests/dry_run.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "advice/pod_default.h"
#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "shm_injector/applied.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using nlohmann::json;

constexpr std::string_view kPodDefaultRefusal =
    "admission webhook '*' denied the request: *merging volume mounts for * has a conflict on "
    "mount path /dev/shm:*";

/// The pod that the template's controller would send. Its name is generated, so that it never
/// clashes with an existing pod.
json pod_to_send(const PodTemplate& pods, const TemplateReading& reading) {
  json pod = json::parse(reading.pod_json);
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  pod["metadata"]["generateName"] = "shm-explain-";
  for (const auto& [key, value] : pods.controller_labels)
    pod["metadata"]["labels"].emplace(key, value);
  for (const auto& claim : (*pods.object.node)["spec"]["volumeClaimTemplates"].items) {
    const std::string name(claim["metadata"]["name"].text);
    if (reading.workload.find_volume(name) != nullptr) continue;
    pod["spec"]["volumes"].push_back(
        {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}});
  }
  return pod;
}

/// A Notebook is admitted first, and its controller makes the pod from the result.
cluster::DryRuns::Answer send_as_notebook(cluster::DryRuns& dry_runs,
                                          const std::string& namespace_name, json pod) {
  const json notebook = {{"apiVersion", "kubeflow.org/v1"},
                         {"kind", "Notebook"},
                         {"metadata", pod["metadata"]},
                         {"spec", {{"template", {{"spec", pod["spec"]}}}}}};
  return dry_runs.send({"notebooks", namespace_name, "", "kubeflow.org"}, notebook)
      .and_then([&](const auto& created) {
        json admitted = json::parse(created.object);
        pod["spec"] = admitted["spec"]["template"]["spec"];
        pod["metadata"]["annotations"] = admitted["metadata"]["annotations"];
        pod["metadata"]["labels"][kubeflow::kNotebookName] = "x";
        return dry_runs.send({"pods", namespace_name}, pod).transform([&](auto answer) {
          answer.warnings.insert_range(answer.warnings.begin(), created.warnings);
          return answer;
        });
      });
}

std::vector<std::string> without_our_prefix(const std::vector<std::string>& warnings) {
  constexpr auto kOurs = keys::kWarningPrefix;
  std::vector<std::string> texts;
  for (const auto& warning : warnings) {
    auto text = warning.substr(warning.starts_with(kOurs) ? kOurs.size() : 0);
    if (!std::ranges::contains(texts, text)) texts.push_back(std::move(text));
  }
  return texts;
}

/// Reads the result from the webhook's own annotations, which are right whatever its configuration
/// is.
void report_patch(const Workload& admitted, const Applied& applied, WorkloadReport& report) {
  using enum Applied::Verb;
  report.reason = reason_code(applied.verb == kAdded    ? Reason::kAdded
                              : applied.verb == kCapped ? Reason::kCapped
                                                        : Reason::kResized);
  std::string sentence(admitted.annotation(keys::kReason).value_or(""));
  std::erase_if(sentence, [](char c) { return c < ' ' || c > '~'; });
  report.sentence = std::move(sentence);
  report.changes = true;
  report.size = applied.size;
  if (admitted.annotation(keys::kByFallbackPolicy)) {
    report.notes.emplace_back("the webhook is down, and its fallback policy made this change");
  }
}

/// The variables and the admin's annotations that the pod has gained.
Changes companions_gained(const Workload& sent, const Workload& admitted, const Rules& rules) {
  Changes gained{.annotations = rules.injected_annotations};
  std::erase_if(gained.annotations, [&](const auto& entry) {
    return sent.annotation(entry.first) || !admitted.annotation(entry.first);
  });
  if (admitted.annotation(keys::kBackupExcludes) != sent.annotation(keys::kBackupExcludes))
    gained.annotations.emplace(keys::kBackupExcludes, "");
  for (const Container& container : admitted.containers) {
    const auto set = container.env.find(variables::kJoblibFolder);
    const auto before = std::ranges::find(sent.containers, container.name, &Container::name);
    if (set != container.env.end() && before != sent.containers.end() &&
        !before->env.contains(set->first)) {
      gained.variables.push_back({.name = set->first, .value = set->second});
    }
  }
  return gained;
}

void note_what_others_did(const Workload& sent, const cluster::Pod& admitted,
                          WorkloadReport& report) {
  for (const Container& container : admitted.workload.containers) {
    if (!std::ranges::contains(sent.containers, container.name, &Container::name)) {
      report.notes.push_back(
          std::format("the cluster adds container {}", in_quotes(container.name)));
    } else if (container.memory_limit &&
               std::ranges::contains(admitted.limited_by_range, container.name)) {
      report.notes.push_back(std::format("a LimitRange gives container {} a memory limit of {}",
                                         in_quotes(container.name),
                                         describe_size(*container.memory_limit)));
    }
  }
}

}  // namespace

DryRunner::DryRunner(Kubectl kubectl)
    : connection_(std::move(kubectl)), dry_runs_(connection_.api()) {}

const std::string& DryRunner::current_namespace() {
  if (current_namespace_.empty()) current_namespace_ = connection_.namespace_of({});
  return current_namespace_;
}

const advice::Webhooks& DryRunner::webhooks_for(const std::string& namespace_name) {
  if (const auto known = webhooks_.find(namespace_name); known != webhooks_.end())
    return known->second;
  auto& snapshot = snapshots_[namespace_name];
  read_installation(connection_, namespace_name, cluster::IfMissing::kThrow, snapshot);
  return webhooks_.try_emplace(namespace_name, snapshot).first->second;
}

Rules DryRunner::rules_in(const std::string& namespace_name) {
  return webhooks_for(namespace_name).rules_for({.namespace_name = namespace_name});
}

Workload DryRunner::judge(const PodTemplate& pods, const TemplateReading& reading,
                          const std::string& namespace_name, WorkloadReport& report) {
  const json pod = pod_to_send(pods, reading);
  const auto reply = pods.kind == WorkloadKind::kNotebook
                         ? send_as_notebook(dry_runs_, namespace_name, pod)
                         : dry_runs_.send({"pods", namespace_name}, pod);
  if (!reply) {
    const cluster::ApiError& error = reply.error();
    report.reason =
        error.is_refusal() || error.is_failure_of_webhook("*") ? kDryRunRefused : kDryRunFailed;
    report.sentence = error.cause();
    if (glob_matches(kPodDefaultRefusal, error.cause()))
      report.warnings.emplace_back(advice::kKeepOneVolume.text);
    return reading.workload;
  }
  cluster::Pod admitted = cluster::read_pod(reply->object);

  const Rules rules = rules_in(namespace_name);
  const auto applied = Applied::of(admitted.workload);
  if (!applied && mps::could_serve(admitted.workload)) {
    cluster::Snapshot& snapshot = snapshots_.at(namespace_name);
    read_mps_nodes(connection_, snapshot);
    snapshot.place(admitted);
  }
  const bool was_patched = applied && admitted.workload.annotation(keys::kApplied) !=
                                          reading.workload.annotation(keys::kApplied);
  report.take(decide(admitted.workload, at_level(rules, was_patched ? Level::kAll : Level::kTrue)));
  report.warnings = without_our_prefix(reply->warnings);
  if (was_patched) {
    report.matched = find_match(reading.workload, rules).value_or("");
    report_patch(admitted.workload, *applied, report);
  } else if (report.changes) {
    report.reason = "not-patched";
    report.sentence = webhooks_for(namespace_name).coverage(admitted).sentence;
    report.changes = false;
    report.size.reset();
  }
  report.companions =
      describe_companions(companions_gained(reading.workload, admitted.workload, rules));
  note_what_others_did(reading.workload, admitted, report);
  return std::move(admitted.workload);
}

}  // namespace shm_injector
