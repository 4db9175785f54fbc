#include <cstdlib>
#include <memory>
#include <utility>

#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/output_flag.h"
#include "cli/printer.h"
#include "cli/streamed_input.h"
#include "tools/doctor/doctor_report.h"
#include "tools/doctor/local_probe.h"
#include "tools/logs/log_scanner.h"

namespace shm_injector::cli {
namespace {

struct DoctorFlags {
  doctor::PodTarget pod;
  std::string log;
  std::string output = "text";
  Kubectl kubectl;
};

ExitCode run_doctor(const DoctorFlags& flags) {
  doctor::Evidence evidence;
  // The log comes first, so that kubectl cannot take any of it from standard input.
  if (!flags.log.empty()) evidence.log = read_with<doctor::LogScanner>(flags.log);
  if (!flags.pod.name.empty()) {
    cluster::Connection connection(flags.kubectl);
    evidence.pod = doctor::examine_pod(connection, flags.pod);
    if (!evidence.log) evidence.log = doctor::read_pod_logs(connection.api(), *evidence.pod);
  }
  if (!evidence.log && !evidence.pod) {
    evidence.here = doctor::observe_here();
    evidence.platforms_here = doctor::detect_platforms(
        "/", [](const char* name) { return std::getenv(name) != nullptr; });
  }
  return print_report(present(doctor::diagnose(std::move(evidence), flags.kubectl)), flags.output);
}

}  // namespace

Run define_doctor(CLI::App& command) {
  const auto flags = std::make_shared<DoctorFlags>();
  command.description("Tell whether a crash is about shared memory, and how to fix it");
  auto* pod =
      command
          .add_option("--pod", flags->pod.name, "Examine this pod and its logs, through kubectl")
          ->type_name("NAME")
          ->check(must_not_be_empty);
  command.add_option("-n,--namespace", flags->pod.namespace_name, "The pod's namespace")
      ->type_name("NAME")
      ->needs(pod);
  command
      .add_option("-c,--container", flags->pod.container,
                  "The container to examine; the default is the pod's main one")
      ->type_name("NAME")
      ->needs(pod);
  add_streamed_input(command, "--log", flags->log, "Look for known errors in this log");
  add_output_flag(command, flags->output);
  add_cluster_flags(command, flags->kubectl);
  command.footer(
      "With neither --pod nor --log, it examines the machine or container that it runs in. It "
      "changes nothing, and exits with 1 if it finds a problem.\n\n"
      "Example:\n"
      "  shm-injector doctor --pod train-0 -n vision");
  return [flags] { return run_doctor(*flags); };
}

}  // namespace shm_injector::cli
