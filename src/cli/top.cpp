#include <memory>
#include <string>
#include <vector>

#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/duration_flag.h"
#include "cli/output_flag.h"
#include "cli/printer.h"
#include "tools/top/top_report.h"

namespace shm_injector::cli {
namespace {

struct TopFlags {
  top::Query query;
  Kubectl kubectl;
  std::string output = "table";
};

ExitCode run_top(const TopFlags& flags) {
  cluster::Connection connection(flags.kubectl);
  return print_report(top::measure(connection, flags.query), flags.output);
}

}  // namespace

Run define_top(CLI::App& command) {
  const auto flags = std::make_shared<TopFlags>();
  top::Query& query = flags->query;
  command.description("Show how full the /dev/shm of each pod is, fullest first");
  add_scope_flags(command, query.scope);
  command.add_option("-l,--selector", query.selector, "Show only pods with these labels")
      ->type_name("SELECTOR");
  command.add_flag("--exec", query.exec,
                   "Run df in each pod, which is current and also sees ML pods at 64Mi");
  add_output_flag(command, flags->output);
  add_cluster_flags(command, flags->kubectl);
  add_duration_flag(command, "--node-timeout", query.node_timeout,
                    "How long a node or a pod may take before it counts as unknown");
  command.footer(
      "The kubelet measures every minute or two, so this finds leaks and tight sizes, and not a "
      "spike that lasts seconds. It changes nothing, and exits with 1 if a pod needs a cure.\n\n"
      "Example:\n"
      "  shm-injector top --all-namespaces");
  return [flags] { return run_top(*flags); };
}

}  // namespace shm_injector::cli
