#include <format>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/config_flag.h"
#include "cli/level_flags.h"
#include "cli/output_flag.h"
#include "cli/printer.h"
#include "cli/streamed_input.h"
#include "cluster/live_cluster.h"
#include "cluster/saved_listing.h"
#include "shm_injector/text.h"
#include "tools/audit/audit_report.h"

namespace shm_injector::cli {
namespace {

struct AuditFlags {
  cluster::Scope scope;
  std::string file;
  std::string config;
  std::string output = "table";
  Level level = Level::kTrue;
  Kubectl kubectl;
};

cluster::Snapshot read_listing(const std::string& path, const std::string& namespace_name) {
  cluster::Snapshot snapshot = read_with<cluster::ListingReader>(path);
  if (!namespace_name.empty()) {
    const auto is_elsewhere = [&](const auto& each) {
      return each.namespace_name != namespace_name;
    };
    std::erase_if(snapshot.pods, is_elsewhere);
    std::erase_if(snapshot.failed_pods, is_elsewhere);
    std::erase_if(snapshot.stranded_keys, is_elsewhere);
    std::erase_if(snapshot.namespaces,
                  [&](const auto& each) { return each.first != namespace_name; });
    if (snapshot.pods.empty() && snapshot.failed_pods.empty() && snapshot.namespaces.empty()) {
      throw std::runtime_error(std::format("{} has no namespace {}, and no live pod in one",
                                           input_name(path), in_quotes(namespace_name)));
    }
  }
  return snapshot;
}

ExitCode run_audit(AuditFlags flags) {
  std::optional<Policy> preview;
  if (!flags.config.empty()) preview = load_policy(flags.config);
  const auto read_live = [&] {
    cluster::Connection connection(flags.kubectl);
    return read_cluster(connection, connection.namespace_of(flags.scope), !preview);
  };
  auto snapshot =
      flags.file.empty() ? read_live() : read_listing(flags.file, flags.scope.namespace_name);
  return print_report(
      present(audit::judge(std::move(snapshot), preview, flags.kubectl, flags.level)),
      flags.output);
}

}  // namespace

Run define_audit(CLI::App& command) {
  const auto flags = std::make_shared<AuditFlags>();
  command.description("List the live ML pods whose /dev/shm is at risk, and why");
  add_scope_flags(command, flags->scope);
  add_streamed_input(command, "-f,--filename", flags->file, "Read a listing that kubectl saved");
  add_level_flags(command, flags->level);
  add_output_flag(command, flags->output);
  add_config_flag(command, flags->config);
  add_cluster_flags(command, flags->kubectl);
  command.footer(
      "It judges by the settings of the installed webhook. With --config, or if the webhook is not "
      "installed, the result is a preview. It changes nothing, and exits with 1 if a pod is at "
      "risk.\n\n"
      "Example:\n"
      "  shm-injector audit --all-namespaces");
  return [flags] { return run_audit(*flags); };
}

}  // namespace shm_injector::cli
