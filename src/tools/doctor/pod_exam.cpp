#include "tools/doctor/pod_exam.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/live_cluster.h"
#include "shm_injector/text.h"
#include "tools/doctor/pod_probe.h"
#include "tools/logs/log_scanner.h"

namespace shm_injector::doctor {
namespace {

/// The arguments for an action of kubectl on the examined container.
std::vector<std::string> on_container(const std::string& action, const PodTarget& target,
                                      const std::vector<std::string>& more) {
  std::vector<std::string> arguments = {action, "pod/" + target.name,
                                        "--namespace=" + target.namespace_name,
                                        "--container=" + target.container};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

std::string explain_failed_exec(const std::string& complaint) {
  const bool no_shell = complaint.contains("'sh'") &&
                        (complaint.contains("not found") || complaint.contains("no such file"));
  return no_shell ? "the image has no shell" : complaint;
}

}  // namespace

PodExam examine_pod(const Kubectl& kubectl, const PodTarget& target) {
  // `kubectl get pods -o name` prints the prefix.
  const auto name = target.name.starts_with("pod/") ? target.name : "pod/" + target.name;
  std::vector<std::string> get = {"get", name, "--output=json", "--show-managed-fields"};
  if (!target.namespace_name.empty()) get.push_back("--namespace=" + target.namespace_name);
  const auto pod_json = kubectl.require(get, "read " + printable(name, kMaxNameBytes));
  const cluster::Pod pod = read_pod_text(pod_json);
  auto installation = cluster::read_installation(kubectl, pod.namespace_name);
  if (pod.was_resized) cluster::read_owner(kubectl, pod, installation);
  if (mps::could_serve(pod.workload)) cluster::read_mps_nodes(kubectl, installation);
  PodExam exam = examine_spec(pod_json, target.container, std::move(installation), kubectl);

  const auto output = kubectl.attempt(on_container(
      "exec", exam.target,
      {"--", "sh", "-c", std::string(probe_script()), "sh", exam.shares_processes ? "self" : "1"}));
  if (output) {
    read_probe_output(*output, exam.seen);
  } else {
    exam.not_inside = explain_failed_exec(output.error());
  }
  return exam;
}

std::optional<LogReading> read_pod_logs(const Kubectl& kubectl, PodExam& exam) {
  std::optional<LogReading> all;
  std::string last;
  for (const std::string_view source : {"current", "previous"}) {
    const bool is_previous = source == "previous";
    if (is_previous && !exam.situation.history.has_restarted) break;
    // The kubelet rotates a log at 10Mi by default, and serves only the newest file.
    auto text = kubectl.attempt(
        on_container("logs", exam.target, {std::format("--previous={}", is_previous)}));
    if (!text) {
      exam.caveats.push_back(std::format("Could not read the {} log: {}", source, text.error()));
      continue;
    }
    // While a container waits to restart, both are the log of its last run.
    if (*text == last) continue;
    last = *std::move(text);
    LogScanner scanner;
    // A container may print anything, even nothing or an archive, and that is no fault of the
    // input.
    try {
      scanner.feed(last);
      LogReading reading = std::move(scanner).finish();
      for (auto& finding : reading.findings) finding.source = source;
      (all ? *all : all.emplace()).add(reading);
    } catch (const std::runtime_error& error) {
      exam.caveats.push_back(std::format("Could not read the {} log: {}.", source, error.what()));
    }
  }
  return all;
}

}  // namespace shm_injector::doctor
