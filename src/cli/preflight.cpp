#include <algorithm>
#include <chrono>
#include <format>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "cli/commands.h"
#include "cli/printer.h"
#include "cli/server_flags.h"
#include "cluster/connection.h"
#include "tools/check/neighbours.h"

namespace shm_injector::cli {
namespace {

struct PreflightFlags {
  std::string registration;
  std::string account_folder;
};

/// A new pod's network and its new permissions may each lag behind it, so this call is repeated.
bool is_registered(cluster::ApiClient& api, const std::string& name) {
  const cluster::Collection registrations{.resource = "mutatingwebhookconfigurations",
                                          .group = "admissionregistration.k8s.io"};
  for (int tries_left = 5;; --tries_left) {
    try {
      api.get(registrations.path_of(name));
      return true;
    } catch (const cluster::ApiError& error) {
      if (error.is_not_found()) return false;
      if (tries_left == 0) throw;
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

/// The findings of `check` about the GPU Operator, judged as if a GPU pod will run later.
std::vector<report::Finding> judge_gpu_operator(cluster::Connection& connection) {
  const check::Options options;
  cluster::Snapshot empty_snapshot;
  const advice::Webhooks webhooks(empty_snapshot);
  // Only NVIDIA's API group is listed, so the check looks for no other product.
  check::CheckInputs inputs{options, connection, "", empty_snapshot, webhooks};
  JsonParser parser;
  const auto group = connection.api().get_object("/apis/nvidia.com", parser, "versions");
  group["versions"].for_each_item([&](JsonView each) {
    inputs.api_groups["nvidia.com"].push_back(each["version"].scalar_text());
  });

  auto findings = check::check_neighbours(inputs);
  for (report::Finding& finding : findings) {
    if (finding.result != report::Result::kWarning) continue;
    finding.result = report::Result::kFailed;
    finding.sentence =
        std::ranges::find(check::known_neighbours(), finding.code, &check::Neighbour::code)->harm;
  }
  return findings;
}

ExitCode run_preflight(const PreflightFlags& flags) {
  cluster::Connection connection(cluster::ApiAccess::in_cluster(flags.account_folder));
  report::Report report;
  try {
    // Argo CD cannot tell a first install from an upgrade, and Helm takes a retry for an upgrade.
    if (is_registered(connection.api(), flags.registration)) {
      std::cout << "The webhook is installed already, and an upgrade is never held up.\n";
      return ExitCode::kFine;
    }
    report.findings = judge_gpu_operator(connection);
  } catch (const cluster::ApiError& error) {
    // The operator may have gone since the chart was rendered.
    if (error.is_not_found()) return ExitCode::kFine;
    const report::Finding finding{"gpu-operator", "NVIDIA GPU Operator"};
    report.findings = {finding.unchecked(error)};
  }
  const ExitCode code = print_report(report, "text");
  if (code == ExitCode::kFine) return code;
  // Helm 4 shows all this on one line, with a backslash before each quote of the cure.
  std::cout << std::format(
      "\nNothing was installed, so that no driver upgrade would stall. Correct this, and then sync "
      "again or run: helm upgrade --install\n"
      "To install anyway, add --set installCheck.gpuOperator=false\n"
      "To see this as text that can be copied, run: kubectl --namespace {} logs --tail=-1 "
      "--selector=app.kubernetes.io/name=shm-injector-gpu-operator-check\n",
      connection.access().namespace_name);
  return code;
}

}  // namespace

RunCommand define_preflight(CLI::App& command) {
  const auto flags = std::make_shared<PreflightFlags>();
  command.description("Refuse a first install that would stall NVIDIA's GPU Operator");
  command
      .add_option("--webhook-configuration", flags->registration,
                  "The MutatingWebhookConfiguration; if it exists, nothing is checked")
      ->type_name("NAME")
      ->required();
  add_account_flag(command, flags->account_folder);
  command.footer(
      "It runs in a pod, before the chart installs anything. It exits with 1 if a driver upgrade "
      "would stall, and with 3 if it cannot tell.\n\n"
      "Example:\n"
      "  shm-injector preflight --webhook-configuration zz-shm-injector");
  return [flags] { return run_preflight(*flags); };
}

}  // namespace shm_injector::cli
