#include <algorithm>
#include <format>
#include <stdexcept>

#include "cluster/object_readers.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"
#include "tools/doctor/doctor.h"
#include "tools/logs/symptoms.h"

namespace shm_injector::doctor {
namespace {

const Container& choose_container(const Workload& workload, const std::string& name,
                                  const Rules& rules) {
  if (const Container* main = find_main_container(workload, rules);
      main != nullptr && name.empty()) {
    return *main;
  }
  std::string names;
  for (const auto& container : workload.containers) {
    if (container.name == name) return container;
    names += (names.empty() ? "" : ", ") + printable(container.name);
  }
  throw std::runtime_error(
      std::format("the pod has no container {}; it has: {}", in_quotes(name), names));
}

std::string describe_record(const Workload& pod, bool by_fallback_policy) {
  if (by_fallback_policy)
    return ", by the fallback policy while no replica of the webhook was ready";
  std::string reason(pod.annotation(keys::kReason).value_or("no reason is recorded"));
  std::ranges::replace(reason, '"', '\'');
  return ": " + printable(reason, kMaxNameBytes);
}

std::string describe_no_change(const cluster::Pod& pod, const Rules& rules,
                               const advice::Webhooks& webhooks) {
  const advice::Coverage coverage = webhooks.coverage(pod);
  if (coverage.is_outside() || coverage.cause == advice::MissCause::kNotInstalled)
    return "no change, as " + coverage.sentence;
  Workload as_admitted = pod.workload;
  if (as_admitted.mps_node.empty()) as_admitted.mps_node = pod.next_mps_node;
  const Decision decision = decide(as_admitted, rules, kAuthorsMarking);
  const auto* settings =
      webhooks.release_for(pod).policy_is_known ? "its settings" : "default settings";
  if (decision.changes.empty()) {
    return std::format("no change; with {}, {} ({})", settings, decision.sentence,
                       reason_code(decision.reason));
  }
  return std::format("no change, though {} give this pod {}: {}", settings,
                     describe_size(decision.size.value_or(0)), coverage.sentence);
}

Observation observe_spec(const Workload& workload, const Container& container, const Rules& rules) {
  Observation seen{.memory_limit = workload.memory_limit_of(container).value_or(kUnlimited)};
  if (const Mount* mount = container.shm_mount()) {
    if (mount->read_only) seen.writable = false;
    if (const Volume* volume = workload.find_volume(mount->volume)) seen.size = volume->size_limit;
  } else if (!advice::has_shm_of_node(workload, container, rules)) {
    seen.size = workload.crio_size.value_or(kRuntimeDefaultSize);
  }
  return seen;
}

void note_status(JsonView status, const std::string& volume, Evidence& evidence) {
  if (evidence.state.history.got_sigbus) {
    evidence.of_status.push_back(found::kBusError);
    evidence.of_status.back().cause.insert(0, "The container exited with status 135. ");
  }
  // Unlike a log, the spec tells whether the volume in the kubelet's message is /dev/shm.
  const auto was_evicted_for = [&](std::string_view name) {
    return glob_matches(std::format("Usage of EmptyDir volume \"{}\" exceeds the limit*", name),
                        status["message"].string());
  };
  if (was_evicted_for("*"))
    evidence.of_status.push_back(was_evicted_for(volume) ? found::kEvicted
                                                         : found::kOtherVolumeEvicted);
}

}  // namespace

std::string examine_spec(JsonView object, const std::string& container_name,
                         cluster::Snapshot around, Evidence& evidence) {
  cluster::Pod pod = cluster::read_pod(object);
  around.place(pod);
  const Workload& workload = pod.workload;
  const advice::Webhooks webhooks(around);
  const Rules rules = webhooks.rules_for(pod);
  const Container& container = choose_container(workload, container_name, rules);

  evidence.platforms = {workload.label(kubeflow::kNotebookName)   ? Platform::kKubeflow
                        : workload.annotation("openshift.io/scc") ? Platform::kOpenShift
                                                                  : Platform::kKubernetes};
  evidence.state = advice::shm_state_of(pod, container);
  evidence.next = next_pod_of(pod, container, webhooks, evidence.kubectl);
  evidence.seen = observe_spec(workload, container, rules);
  if (evidence.state.history.was_oom_killed) evidence.seen->oom_kills = 1;
  note_status(object["status"], evidence.next->volume, evidence);
  // The level all is used so that a volume's faults are reported even if the pod is not ML.
  for (const auto& warning : decide(workload, at_level(rules, Level::kAll)).warnings)
    evidence.of_spec.push_back({"spec-warning", Kind::kNote, warning + '.'});

  const auto name = printable(container.name);
  const auto applied = printable(workload.annotation(keys::kApplied).value_or(""), kMaxNameBytes);
  const bool by_fallback_policy =
      !applied.empty() && workload.annotation(keys::kByFallbackPolicy) == "true";
  const auto webhook = applied.empty() ? describe_no_change(pod, rules, webhooks)
                                       : applied + describe_record(workload, by_fallback_policy);
  report::Report& report = evidence.report;
  report.findings.push_back({"webhook",
                             std::format("{}/{}, container {}", pod.namespace_name, pod.name, name),
                             report::Result::kNote, "Webhook: " + webhook});
  report.fields["pod"] = {{"namespace", pod.namespace_name},
                          {"name", pod.name},
                          {"container", name},
                          {"applied", report::or_null(applied)},
                          {"fallback", by_fallback_policy},
                          {"webhook", webhook},
                          {"specOnly", nullptr}};
  // The installation affects only the advice, so a failure to read it is only a caveat.
  report.caveats = around.caveats;
  for (const auto& unread : around.unread) report.caveats.push_back(unread.sentence());
  return name;
}

}  // namespace shm_injector::doctor
