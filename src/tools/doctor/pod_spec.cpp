#include <algorithm>
#include <format>
#include <stdexcept>

#include "cluster/object_readers.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"
#include "tools/doctor/pod_exam.h"
#include "tools/logs/log_findings.h"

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

std::string describe_record(const Workload& pod, const PodExam& exam) {
  if (exam.by_fallback) {
    return exam.applied + ", by the fallback policy while no replica of the webhook was ready";
  }
  std::string reason(pod.annotation(keys::kReason).value_or("no reason is recorded"));
  std::ranges::replace(reason, '"', '\'');
  return std::format("{}: {}", exam.applied, printable(reason, kMaxNameBytes));
}

std::string describe_no_change(const cluster::Pod& pod, const Rules& rules,
                               const advice::Webhooks& webhooks) {
  const advice::Reach reach = webhooks.reach(pod);
  if (reach.is_outside() || reach.cause == advice::Cause::kNotInstalled)
    return "no change, as " + reach.sentence;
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
                     describe_size(decision.size.value_or(0)), reach.sentence);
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

void note_status(JsonView status, PodExam& exam) {
  const cluster::History& history = exam.situation.history;
  if (history.was_oom_killed) exam.seen.oom_kills = 1;
  if (history.got_sigbus) {
    exam.findings.push_back(found::kBusError);
    exam.findings.back().cause.insert(0, "The container exited with status 135. ");
  }
  // Unlike a log, the spec tells whether the volume in the kubelet's message is /dev/shm.
  const auto message = status["message"].string();
  if (!message.contains("Usage of EmptyDir volume")) return;
  const bool is_shm = message.contains('"' + exam.prospect.volume + '"');
  exam.findings.push_back(is_shm ? found::kEvicted : found::kOtherVolumeEvicted);
}

}  // namespace

cluster::Pod read_pod_text(std::string_view pod_json) try {
  JsonParser parser;
  const auto document = parser.parse(pod_json);
  if (!document) throw ShapeError(document.error());
  return cluster::read_pod(*document);
} catch (const ShapeError& error) {
  throw std::runtime_error(std::format("cannot read the pod: {}", error.what()));
}

PodExam examine_spec(std::string_view pod_json, const std::string& container_name,
                     cluster::Snapshot installation, const Kubectl& kubectl) {
  cluster::Pod pod = read_pod_text(pod_json);
  installation.place(pod);
  const Workload& workload = pod.workload;
  const advice::Webhooks webhooks(installation);
  const Rules rules = webhooks.rules_for(pod);
  const Container& container = choose_container(workload, container_name, rules);
  const bool on_openshift = workload.annotation("openshift.io/scc").has_value();
  JsonParser parser;
  const JsonView object = parser.parse(pod_json).value();
  PodExam exam{
      .target = {pod.name, pod.namespace_name, printable(container.name)},
      .platform = workload.label(kubeflow::kNotebookName) ? Platform::kKubeflow
                  : on_openshift                          ? Platform::kOpenShift
                                                          : Platform::kKubernetes,
      .shares_processes =
          object["spec"]["shareProcessNamespace"].boolean() || object["spec"]["hostPID"].boolean(),
      .applied = printable(workload.annotation(keys::kApplied).value_or(""), kMaxNameBytes),
      .situation = advice::situation_of(pod, container),
      .prospect = prospect_of(pod, container, webhooks,
                              kubectl.shell_prefix(on_openshift ? "oc" : "kubectl")),
      .seen = observe_spec(workload, container, rules),
      .caveats = installation.caveats};
  for (const auto& unread : installation.unread) exam.caveats.push_back(unread.sentence());
  exam.by_fallback = !exam.applied.empty() && workload.annotation(keys::kFallback) == "true";
  exam.webhook = exam.applied.empty() ? describe_no_change(pod, rules, webhooks)
                                      : describe_record(workload, exam);
  note_status(object["status"], exam);

  // The faults of a volume are worth knowing in any pod that someone asks about.
  for (const auto& warning : decide(workload, rules.at(Level::kAll)).warnings) {
    exam.warnings.push_back({"spec-warning", Kind::kNote, warning + '.'});
  }
  return exam;
}

}  // namespace shm_injector::doctor
