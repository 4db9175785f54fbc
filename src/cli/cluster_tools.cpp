// The commands that look at what runs: check, audit, top and doctor.

#include <cstdlib>
#include <format>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "cli/commands.h"
#include "cli/duration_flag.h"
#include "cli/printer.h"
#include "cli/tool_flags.h"
#include "cluster/live_cluster.h"
#include "cluster/saved_listing.h"
#include "formats/utf8_input.h"
#include "support/input.h"
#include "tools/audit/audit.h"
#include "tools/check/check.h"
#include "tools/doctor/doctor.h"
#include "tools/doctor/probes.h"
#include "tools/logs/log_scanner.h"
#include "tools/top/top.h"

namespace shm_injector::cli {
namespace {

/// Feeds a file to the reader and returns the reader's result. Errors get the file's name.
auto read_with(auto&& reader, const std::string& path) try {
  read_as_utf8(path, [&](std::string_view block) { reader.feed(block); });
  return std::forward<decltype(reader)>(reader).finish();
} catch (const std::system_error&) {
  throw;  // This error names the file already.
} catch (const std::runtime_error& error) {
  throw std::runtime_error(std::format("cannot read {}: {}", input_name(path), error.what()));
}

cluster::Snapshot read_snapshot(const ToolFlags& flags) {
  if (!flags.input.empty())
    return read_with(cluster::ListingReader(flags.scope.namespace_name), flags.input);
  cluster::Connection connection(flags.kubectl);
  return read_cluster(connection, connection.namespace_of(flags.scope), flags.config.empty());
}

doctor::Evidence gather_evidence(const ToolFlags& flags, const doctor::PodTarget& pod) {
  doctor::Evidence evidence{.kubectl = flags.kubectl};
  // The log comes first, so that kubectl cannot take any of it from standard input.
  if (!flags.input.empty()) evidence.log = read_with(doctor::LogScanner(), flags.input);
  if (!pod.name.empty()) {
    cluster::Connection connection(flags.kubectl);
    examine_pod(connection, pod, evidence);
  } else if (!evidence.log) {
    read_probe_output(doctor::probe_here(), evidence.seen.emplace());
    evidence.platforms = doctor::detect_platforms(
        "/", [](const char* name) { return std::getenv(name) != nullptr; });
  }
  return evidence;
}

}  // namespace

RunCommand define_check(CLI::App& command) {
  const auto flags = std::make_shared<ToolFlags>();
  const auto max_dry_runs = std::make_shared<std::size_t>(check::Options{}.max_dry_runs);
  command.description("Tell whether it is safe to turn the webhook on, and whether it is working");
  flags->add_scope(command);
  flags->add_rules(command);
  command
      .add_option("--max-dry-runs", *max_dry_runs,
                  "The most pods to send as dry runs, which also stop after five minutes; the "
                  "rest count as not checked")
      ->option_text(std::format("N (default {})", *max_dry_runs))
      ->check(CLI::Range(0, 1'000'000));
  flags->add_cluster_and_output(command, "text");
  command.footer(
      "It works before the install and after it, and stores nothing in the cluster. It exits with "
      "1 if a check fails, and with 3 if one could not be made.\n\n"
      "Example:\n"
      "  shm-injector check --namespace my-team --auto");
  return [flags, max_dry_runs] {
    const check::Options options{flags->scope, flags->level, flags->preview(), *max_dry_runs};
    cluster::Connection connection(flags->kubectl);
    return print_report(run_checks(connection, options), flags->output);
  };
}

RunCommand define_audit(CLI::App& command) {
  const auto flags = std::make_shared<ToolFlags>();
  command.description("List the live ML pods whose /dev/shm is at risk, and why");
  flags->add_scope(command);
  flags->add_input(command, "-f,--filename", "Read a listing that kubectl saved");
  flags->add_rules(command);
  flags->add_cluster_and_output(command, "table");
  command.footer(
      "It judges by the settings of the installed webhook. With --config, or if the webhook is not "
      "installed, the result is a preview. It changes nothing, and exits with 1 if a pod is at "
      "risk.\n\n"
      "Example:\n"
      "  shm-injector audit --all-namespaces");
  return [flags] {
    const auto preview = flags->preview();
    return print_report(audit::judge(read_snapshot(*flags), preview, flags->kubectl, flags->level),
                        flags->output);
  };
}

RunCommand define_top(CLI::App& command) {
  const auto flags = std::make_shared<ToolFlags>();
  const auto query = std::make_shared<top::Query>();
  command.description("Show how full the /dev/shm of each pod is, fullest first");
  flags->add_scope(command);
  command.add_option("-l,--selector", query->selector, "Show only pods with these labels")
      ->type_name("SELECTOR");
  command.add_flag("--exec", query->exec,
                   "Run df in each pod, which is current and also sees ML pods at 64Mi");
  flags->add_cluster_and_output(command, "table");
  add_duration_flag(command, "--node-timeout", query->node_timeout,
                    "How long a node or a pod may take before it counts as unknown");
  command.footer(
      "The kubelet measures every minute or two, so this finds leaks and tight sizes, and not a "
      "spike that lasts seconds. It changes nothing, and exits with 1 if a pod needs a cure.\n\n"
      "Example:\n"
      "  shm-injector top --all-namespaces");
  return [flags, query] {
    query->scope = flags->scope;
    cluster::Connection connection(flags->kubectl);
    return print_report(measure(connection, *query), flags->output);
  };
}

RunCommand define_doctor(CLI::App& command) {
  const auto flags = std::make_shared<ToolFlags>();
  const auto target = std::make_shared<doctor::PodTarget>();
  command.description("Tell whether a crash is about shared memory, and how to fix it");
  auto* pod =
      command.add_option("--pod", target->name, "Examine this pod and its logs, through kubectl")
          ->type_name("NAME")
          ->check(must_not_be_empty);
  command.add_option("-n,--namespace", target->namespace_name, "The pod's namespace")
      ->type_name("NAME")
      ->needs(pod);
  command
      .add_option("-c,--container", target->container,
                  "The container to examine; the default is the pod's main one")
      ->type_name("NAME")
      ->needs(pod);
  flags->add_input(command, "--log", "Look for known errors in this log");
  flags->add_cluster_and_output(command, "text");
  command.footer(
      "With neither --pod nor --log, it examines the machine or container that it runs in. It "
      "changes nothing, and exits with 1 if it finds a problem.\n\n"
      "Example:\n"
      "  shm-injector doctor --pod train-0 -n vision");
  return [flags, target] {
    return print_report(diagnose(gather_evidence(*flags, *target)), flags->output);
  };
}

}  // namespace shm_injector::cli
