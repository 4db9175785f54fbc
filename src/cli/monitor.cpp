#include "monitor/monitor.h"

#include <memory>
#include <stdexcept>
#include <string>

#include "cli/commands.h"
#include "cli/config_flag.h"
#include "cli/duration_flag.h"
#include "cli/server_flags.h"
#include "net/tls/certificate.h"
#include "shm_injector/text.h"
#include "support/mounted_file.h"

namespace shm_injector::cli {
namespace {

struct MonitorFlags {
  monitor::Options options{
      .version = SHM_INJECTOR_VERSION,
      .certificate_advice =
          "give the CA that signed them with --kubelet-ca-file (the chart's "
          "monitor.kubeletCaBundle), or if kubelets sign their own, stop verifying with "
          "--kubelet-insecure-tls (monitor.kubeletInsecureTls)"};
  std::string config;
  std::string account_folder;
  LogFlags log;
};

std::string must_be_volume_name(const std::string& glob) {
  const bool is_valid =
      !glob.empty() &&
      glob.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-*?") == std::string::npos;
  return is_valid ? "" : in_quotes(glob) + " cannot match the name of a volume";
}

void add_kubelet_flags(CLI::App& command, monitor::KubeletOptions& kubelets) {
  command
      .add_option("--volume-names", kubelets.volume_names,
                  "The volumes to watch beside the webhook's own, as globs")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->check(must_be_volume_name)
      ->capture_default_str();
  auto* authority = command
                        .add_option("--kubelet-ca-file", kubelets.ca_file,
                                    "The CA of the kubelets, if it is not the cluster's")
                        ->type_name("FILE");
  command
      .add_flag_callback(
          "--kubelet-insecure-tls", [&kubelets] { kubelets.verify_certificates = false; },
          "Do not verify the certificates of kubelets")
      ->excludes(authority);
  add_duration_flag(command, "--kubelet-timeout", kubelets.timeout,
                    "How long the whole call to one kubelet may take");
  // Each call has two descriptors, and the usual limit is 1024.
  command
      .add_option("--concurrency", kubelets.calls_at_once, "How many kubelets are asked at once")
      ->check(CLI::Range(1, 384))
      ->capture_default_str();
}

ExitCode run_monitor(MonitorFlags& flags) {
  monitor::Options& options = flags.options;
  if (options.interval.count() == 0) throw std::invalid_argument("--interval must be 1s or more");
  if (options.kubelets.timeout.count() == 0) {
    throw std::invalid_argument("--kubelet-timeout must be 1s or more");
  }
  if (const auto& file = options.kubelets.ca_file; !file.empty()) {
    const auto authorities = tls::Certificate::parse_all(read_mounted_file(file));
    if (!authorities) throw std::invalid_argument("--kubelet-ca-file: " + authorities.error());
  }
  flags.log.apply();
  options.policy = load_policy(flags.config);
  options.access = cluster::ApiAccess::in_cluster(flags.account_folder);
  monitor::run(options);
}

}  // namespace

RunCommand define_monitor(CLI::App& command) {
  const auto flags = std::make_shared<MonitorFlags>();
  monitor::Options& options = flags->options;
  command.description("Export how full each /dev/shm is, and warn pods that are nearly full");
  add_listen_flag(command, "--listen", options.listen,
                  "Where /healthz and /metrics are served, over HTTP");
  add_duration_flag(command, "--interval", options.interval, "How often the kubelets are asked");
  command
      .add_option("--threshold", options.threshold_percent,
                  "From this percentage, a pod gets a Warning Event")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  command.add_flag_callback(
      "--no-events", [&options] { options.write_events = false; }, "Write no Events");
  add_kubelet_flags(command, options.kubelets);
  add_config_flag(command, flags->config);
  add_account_flag(command, flags->account_folder);
  flags->log.add_to(command, "Each kubelet that fails is logged at debug");
  command.footer(
      "It runs in a pod, which the chart's monitor.enabled makes. For a look from outside the "
      "cluster, use top.\n\n"
      "Example:\n"
      "  shm-injector monitor --threshold 90");
  return [flags] { return run_monitor(*flags); };
}

}  // namespace shm_injector::cli
