#include <chrono>
#include <format>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "cli/commands.h"
#include "cli/duration_flag.h"
#include "cli/server_flags.h"
#include "cluster/api_client.h"
#include "cluster/replica_counts.h"

namespace shm_injector::cli {
namespace {

struct AwaitFlags {
  std::string deployment;
  std::chrono::seconds timeout{240};
  std::chrono::seconds settle{5};
  std::string account_folder;
};

ExitCode run_await_rollout(const AwaitFlags& flags) {
  const auto access = cluster::ApiAccess::in_cluster(flags.account_folder);
  const auto deadline = std::chrono::steady_clock::now() + flags.timeout;
  const auto read = [&] { return cluster::read_replica_counts(access, flags.deployment); };

  auto counts = read();
  while (!(counts && counts->only_new_ones_serve()) &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    counts = read();
  }
  if (!counts) throw std::runtime_error(counts.error());
  if (counts->available > 0 && !counts->only_new_ones_serve()) {
    std::cout << std::format(
        "After {}, old replicas still serve, because the new ones are not ready. To see why, run: "
        "kubectl --namespace {} describe pods --selector=app.kubernetes.io/name=shm-injector\n",
        flags.timeout, access.namespace_name);
    return ExitCode::kFound;
  }
  // If no replica is ready, the install check's next step fails with the API server's own error.
  std::cout << (counts->available > 0 ? "Only new replicas serve.\n" : "No replica is ready.\n");
  std::this_thread::sleep_for(flags.settle);
  return ExitCode::kFine;
}

}  // namespace

RunCommand define_await_rollout(CLI::App& command) {
  const auto flags = std::make_shared<AwaitFlags>();
  command.description("Wait until no old replica of the webhook can answer a call");
  command.add_option("--deployment", flags->deployment, "The Deployment, in the pod's namespace")
      ->type_name("NAME")
      ->required();
  add_duration_flag(command, "--timeout", flags->timeout,
                    "How long the new replicas get to become ready");
  add_duration_flag(command, "--settle", flags->settle,
                    "How long to wait after that, while the endpoints catch up");
  add_account_flag(command, flags->account_folder);
  command.footer(
      "It runs in a pod, as the first step of the chart's install check. It exits with 1 if old "
      "replicas still serve after the timeout.\n\n"
      "Example:\n"
      "  shm-injector await-rollout --deployment shm-injector");
  return [flags] { return run_await_rollout(*flags); };
}

}  // namespace shm_injector::cli
