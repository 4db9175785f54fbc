#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "tools/doctor/doctor.h"
#include "tools/doctor/probes.h"
#include "tools/logs/log_scanner.h"

namespace shm_injector::doctor {
namespace {

/// Scans the container's log, and that of its previous run.
void read_logs(cluster::ApiClient& api, const std::string& path, Evidence& evidence) {
  std::string last;
  for (const std::string_view source : {"current", "previous"}) {
    const bool is_previous = source == "previous";
    if (is_previous && !evidence.state.history.has_restarted) break;
    const auto what = std::format("the {} log", source);
    try {
      // The kubelet rotates a log at 10Mi by default, and serves only the newest file.
      auto text = api.get_text(std::format("{}&previous={}", path, is_previous));
      // While a container waits to restart, both requests return the log of its last run.
      if (text == last) continue;
      last = std::move(text);
      LogScanner scanner;
      scanner.feed(last);
      LogReading reading = std::move(scanner).finish();
      for (auto& symptom : reading.symptoms) symptom.source = source;
      (evidence.log ? *evidence.log : evidence.log.emplace()).add(reading);
    } catch (const cluster::ApiError& error) {
      evidence.report.add_unread({cluster::Unread::of(what, error)});
    } catch (const std::runtime_error& error) {
      // A container may print anything, even an archive, so this is a caveat and not an error.
      evidence.report.caveats.push_back(cluster::Unread{what, error.what()}.sentence());
    }
  }
}

}  // namespace

void examine_pod(cluster::Connection& connection, const PodTarget& target, Evidence& evidence) {
  const cluster::Collection pods{"pods", connection.namespace_of({target.namespace_name})};
  // Accept the prefix "pod/", which `kubectl get pods -o name` prints.
  const auto path = pods.path_of(target.name.substr(target.name.starts_with("pod/") ? 4 : 0));
  JsonParser parser;
  JsonView object;
  try {
    object = connection.api().get_object(path, parser);
  } catch (const cluster::ApiError& error) {
    if (error.is_not_found()) throw std::runtime_error(error.cause());
    throw;
  }
  const cluster::Pod pod = cluster::read_pod(object);
  cluster::Snapshot around;
  read_installation(connection, pod.namespace_name, cluster::IfMissing::kGoOn, around);
  if (pod.was_resized) read_owner(connection, pod, around);
  if (mps::could_serve(pod.workload)) read_mps_nodes(connection, around);
  const auto container = examine_spec(object, target.container, std::move(around), evidence);

  const bool owns_process_one =
      !object["spec"]["shareProcessNamespace"].boolean() && !object["spec"]["hostPID"].boolean();
  const auto output = connection.kubectl().exec(
      pod.namespace_name, pod.name, container,
      {"sh", "-c", std::string(probe_script()), "sh", owns_process_one ? "1" : "self"});
  if (output) {
    read_probe_output(*output, evidence.seen.value());
  } else {
    const auto why = output.error().lacks_program ? "the image has no shell" : output.error().cause;
    evidence.report.fields["pod"]["specOnly"] = why;
    evidence.report.add_unread({{"/dev/shm in the container", why}});
  }
  if (!evidence.log)
    read_logs(connection.api(), path + "/log?container=" + cluster::url_escape(container),
              evidence);
}

}  // namespace shm_injector::doctor
