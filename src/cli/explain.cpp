#include <memory>
#include <optional>
#include <utility>

#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/manifest_flags.h"
#include "cli/output_flag.h"
#include "cli/printer.h"
#include "tools/manifests/dry_run.h"

namespace shm_injector::cli {
namespace {

struct ExplainFlags {
  ManifestFlags manifests;
  std::string output = "table";
  bool on_cluster = false;
  Kubectl kubectl;
};

void add_workload(const std::string& path, const WorkloadReport& workload, report::Report& result) {
  using enum report::Result;
  using report::or_null;
  const auto location = location_of(path, workload);
  const auto size = workload.size.transform(format_quantity);
  const std::string reason(workload.reason);
  const bool is_unknown = workload.could_not_tell();
  result.findings.push_back(
      {.code = reason,
       .subject = location,
       .result = workload.reason == kDryRunRefused ? kFailed
                 : is_unknown                      ? kNotChecked
                                                   : kPassed,
       .sentence = is_unknown ? workload.sentence : "",
       .row = {location, name_of(workload), size.value_or("-"),
               workload.main_container.empty() ? "-" : workload.main_container, reason,
               workload.sentence + (workload.matched.empty() ? "" : "; ML by " + workload.matched) +
                   (workload.companions.empty() ? "" : "; adds " + workload.companions)},
       .fields = {{"file", path},
                  {"line", workload.line},
                  {"kind", workload.kind},
                  {"namespace", or_null(workload.namespace_name)},
                  {"name", or_null(workload.name)},
                  {"path", workload.pointer},
                  {"changed", workload.changes},
                  {"size", or_null(size)},
                  {"sizeBytes", or_null(workload.size)},
                  {"mainContainer", or_null(workload.main_container)},
                  {"reason", reason},
                  {"matched", or_null(workload.matched)},
                  {"message", workload.sentence},
                  {"alsoAdded", or_null(workload.companions)},
                  {"warnings", workload.warnings},
                  {"notes", workload.notes}}});
  for (const auto& text : workload.warnings)
    result.findings.push_back({reason, location, kWarning, text});
  for (const auto& text : workload.notes)
    result.findings.push_back({reason, location, kNote, text});
}

ExitCode explain(const ExplainFlags& flags) {
  ManifestOptions options = flags.manifests.load_options();
  std::optional<DryRunner> cluster;
  if (flags.on_cluster) {
    options.cluster = &cluster.emplace(flags.kubectl);
    options.auto_flag.clear();
  }
  report::Report result{.columns = {"FILE", "WORKLOAD", "SIZE", "CONTAINER", "REASON", "WHY"},
                        .list_name = "workloads"};
  const bool all_fine = flags.manifests.for_each_file([&](const auto& path, const auto& bytes) {
    return explain_manifests(bytes, options)
        .transform([&](const std::vector<WorkloadReport>& workloads) {
          if (workloads.empty()) remark_on_other_file(path, bytes);
          for (const auto& workload : workloads) add_workload(path, workload, result);
        });
  });
  if (!all_fine) return ExitCode::kBadInput;
  if (result.findings.empty()) result.remarks.emplace_back("No pod templates found.");
  return print_report(result, flags.output);
}

}  // namespace

Run define_explain(CLI::App& command) {
  auto flags = std::make_shared<ExplainFlags>();
  command.description("Say what the webhook would do with each workload in manifests, and why");
  flags->manifests.add_to(command);
  add_output_flag(command, flags->output);
  command
      .add_flag("--cluster", flags->on_cluster,
                "Ask the cluster, by a dry run of each pod that creates nothing")
      ->excludes("--auto", "--all", "--config");
  add_cluster_flags(command, flags->kubectl);
  command.footer("Example:\n  helm template ./my-chart | shm-injector explain -");
  return [flags] { return explain(*flags); };
}

}  // namespace shm_injector::cli
