#include "tools/doctor/pod_exam.h"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "formats/json/workload_reader.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"
#include "tools/doctor/pod_probe.h"

namespace shm_injector::doctor {
namespace {

const Container& choose_container(const Workload& workload, const std::string& name) {
  if (const Container* main = find_main_container(workload, {}); main != nullptr && name.empty()) {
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

Observation observe_spec(const Workload& workload, const Container& container) {
  Observation seen{.memory_limit = workload.memory_limit_of(container).value_or(kUnlimited)};
  if (const Mount* mount = container.shm_mount()) {
    if (mount->read_only) seen.writable = false;
    if (const Volume* volume = workload.find_volume(mount->volume)) seen.size = volume->size_limit;
    return seen;
  }
  // These get a /dev/shm from the node, whose size the spec does not show.
  const auto exclusion = find_exclusion(workload);
  const bool from_node =
      workload.host_ipc ||
      (exclusion && (exclusion->reason == Reason::kMps || exclusion->reason == Reason::kWindows));
  if (!from_node) seen.size = kRuntimeDefaultSize;
  return seen;
}

bool was_oom_killed(JsonView status, std::string_view container) {
  bool killed = false;
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    status[list].for_each_item([&](JsonView entry) {
      if (entry["name"].string() != container) return;
      for (const char* state : {"state", "lastState"}) {
        killed |= entry[state]["terminated"]["reason"].string() == "OOMKilled";
      }
    });
  }
  return killed;
}

/// The annotations are the webhook's own record. Without them, we can only say what it would do.
void note_decision(const Workload& workload, PodExam& exam) {
  const Decision decision = decide(workload, {});
  if (const auto applied = workload.annotation(keys::kApplied)) {
    std::string reason(workload.annotation(keys::kReason).value_or("no reason is recorded"));
    std::ranges::replace(reason, '"', '\'');
    exam.applied = printable(*applied, kMaxNameBytes);
    exam.webhook = std::format("{}: {}", exam.applied, printable(reason, kMaxNameBytes));
  } else if (decision.changes.empty()) {
    exam.webhook = std::format("no change; with default settings, {} ({})", decision.sentence,
                               reason_code(decision.reason));
  } else {
    exam.webhook = std::format(
        "no change, though its default settings give this pod {}; audit tells why it was missed",
        describe_size(decision.size.value_or(0)));
  }

  // The faults of a volume are worth knowing in any pod that someone asks about.
  const Rules every_pod{.match = {.all = true}};
  for (const auto& warning : decide(workload, every_pod).warnings) {
    exam.findings.push_back({"spec-warning", Kind::kNote, warning + '.'});
  }
}

PodExam read_exam(JsonView pod, const Workload& workload, const std::string& container_name) {
  const Container& container = choose_container(workload, container_name);
  PodExam exam{.target = {.name = printable(pod["metadata"]["name"].string(), kMaxNameBytes),
                          .namespace_name = printable(pod["metadata"]["namespace"].string()),
                          .container = printable(container.name)},
               .notebook = printable(workload.label(kubeflow::kNotebookName).value_or("")),
               .shares_processes = pod["spec"]["shareProcessNamespace"].boolean() ||
                                   pod["spec"]["hostPID"].boolean(),
               .size = work_out_size(workload, container, {}).size,
               .seen = observe_spec(workload, container)};
  if (workload.annotation("openshift.io/scc")) exam.platform = Platform::kOpenShift;
  if (!exam.notebook.empty()) exam.platform = Platform::kKubeflow;
  if (was_oom_killed(pod["status"], container.name)) exam.seen.oom_kills = 1;
  note_decision(workload, exam);
  return exam;
}

std::string explain_failed_exec(const std::string& complaint) {
  const bool no_shell = complaint.contains("'sh'") &&
                        (complaint.contains("not found") || complaint.contains("no such file"));
  return no_shell ? "the image has no shell" : complaint;
}

}  // namespace

PodExam examine_spec(std::string_view pod_json, const std::string& container) {
  const auto unreadable = [](std::string_view cause) {
    return std::runtime_error(std::format("cannot read the pod: {}", cause));
  };
  JsonParser parser;
  const auto pod = parser.parse(pod_json);
  if (!pod) throw unreadable(pod.error());
  const auto workload = read_object(WorkloadKind::kPod, *pod);
  if (!workload) throw unreadable(workload.error());
  return read_exam(*pod, *workload, container);
}

PodExam examine_pod(const Kubectl& kubectl, const PodTarget& target) {
  // `kubectl get pods -o name` prints the prefix.
  const auto pod = target.name.starts_with("pod/") ? target.name : "pod/" + target.name;
  std::vector<std::string> get = {"get", pod, "--output=json"};
  if (!target.namespace_name.empty()) get.push_back("--namespace=" + target.namespace_name);
  PodExam exam =
      examine_spec(kubectl.require(get, "read " + printable(pod, kMaxNameBytes)), target.container);

  const auto output =
      kubectl.attempt({"exec", pod, "--namespace=" + exam.target.namespace_name,
                       "--container=" + exam.target.container, "--", "sh", "-c",
                       std::string(probe_script()), "sh", exam.shares_processes ? "self" : "1"});
  if (output) {
    read_probe_output(*output, exam.seen);
  } else {
    exam.not_inside = explain_failed_exec(output.error());
  }
  return exam;
}

}  // namespace shm_injector::doctor
