#include "tools/check/check.h"

#include <format>
#include <memory>
#include <utility>

#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/config_flag.h"
#include "cli/level_flags.h"
#include "cli/output_flag.h"
#include "cli/printer.h"

namespace shm_injector::cli {
namespace {

struct CheckFlags {
  check::Options options;
  Kubectl kubectl;
  std::string config;
  std::string output = "text";
};

ExitCode run_check(CheckFlags flags) {
  if (!flags.config.empty()) flags.options.preview = load_policy(flags.config);
  cluster::Connection connection(flags.kubectl);
  return print_report(check::run_checks(connection, flags.options), flags.output);
}

}  // namespace

Run define_check(CLI::App& command) {
  const auto flags = std::make_shared<CheckFlags>();
  check::Options& options = flags->options;
  command.description("Tell whether it is safe to turn the webhook on, and whether it is working");
  add_scope_flags(command, options.scope);
  add_level_flags(command, options.least_level);
  add_output_flag(command, flags->output);
  add_config_flag(command, flags->config);
  command
      .add_option("--max-dry-runs", options.max_dry_runs,
                  "The most pods to send as dry runs; the rest count as not checked")
      ->option_text(std::format("N (default {})", options.max_dry_runs))
      ->check(CLI::Range(0, 1'000'000));
  add_cluster_flags(command, flags->kubectl);
  command.footer(
      "It works before the install and after it, and stores nothing in the cluster. It exits with "
      "1 if a check fails, and with 3 if one could not be made.\n\n"
      "Example:\n"
      "  shm-injector check --namespace my-team --auto");
  return [flags] { return run_check(*flags); };
}

}  // namespace shm_injector::cli
