#include "tools/doctor/pod_exam.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/live_cluster.h"
#include "shm_injector/text.h"
#include "tools/doctor/pod_probe.h"
#include "tools/logs/log_scanner.h"

namespace shm_injector::doctor {

PodExam examine_pod(cluster::Connection& connection, const PodTarget& target) {
  const cluster::Collection pods{"pods", connection.namespace_of({target.namespace_name})};
  std::string pod_json;
  try {
    // `kubectl get pods -o name` prints the prefix.
    pod_json = connection.api().get_object(
        pods.path_of(target.name.substr(target.name.starts_with("pod/") ? 4 : 0)));
  } catch (const cluster::ApiError& error) {
    if (error.is_not_found()) throw std::runtime_error(error.cause());
    throw;
  }
  const cluster::Pod pod = read_pod_text(pod_json);
  cluster::Snapshot around;
  read_installation(connection, pod.namespace_name, cluster::IfMissing::kGoOn, around);
  if (pod.was_resized) read_owner(connection, pod, around);
  if (mps::could_serve(pod.workload)) read_mps_nodes(connection, around);
  PodExam exam = examine_spec(pod_json, target.container, std::move(around), connection.kubectl());

  const auto output = connection.kubectl().exec(
      pod.namespace_name, pod.name, exam.target.container,
      {"sh", "-c", std::string(probe_script()), "sh", exam.shares_processes ? "self" : "1"});
  if (output) {
    read_probe_output(*output, exam.seen);
  } else {
    exam.not_inside =
        output.error().lacks_program ? "the image has no shell" : output.error().cause;
  }
  return exam;
}

std::optional<LogReading> read_pod_logs(cluster::ApiClient& api, PodExam& exam) {
  std::optional<LogReading> all;
  std::string last;
  for (const std::string_view source : {"current", "previous"}) {
    const bool is_previous = source == "previous";
    if (is_previous && !exam.situation.history.has_restarted) break;
    try {
      // The kubelet rotates a log at 10Mi by default, and serves only the newest file.
      auto text = api.get_text(std::format(
          "{}/log?container={}&previous={}",
          cluster::Collection{"pods", exam.target.namespace_name}.path_of(exam.target.name),
          cluster::url_escape(exam.target.container), is_previous));
      // While a container waits to restart, both are the log of its last run.
      if (text == last) continue;
      last = std::move(text);
      LogScanner scanner;
      scanner.feed(last);
      LogReading reading = std::move(scanner).finish();
      for (auto& finding : reading.findings) finding.source = source;
      (all ? *all : all.emplace()).add(reading);
    } catch (const cluster::ApiError& error) {
      exam.unread.push_back(cluster::Unread::of(std::format("the {} log", source), error));
    } catch (const std::runtime_error& error) {
      // A container may print anything, even an archive, and that is no fault of the input.
      exam.caveats.push_back(std::format("Could not read the {} log: {}.", source, error.what()));
    }
  }
  return all;
}

}  // namespace shm_injector::doctor
