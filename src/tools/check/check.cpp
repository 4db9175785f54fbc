#include "tools/check/check.h"

#include <algorithm>
#include <format>
#include <utility>

#include "cluster/dry_runs.h"
#include "cluster/live_cluster.h"
#include "shm_injector/text.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {
namespace {

auto read_api_groups(cluster::ApiClient& api) {
  decltype(CheckInputs::api_groups) groups;
  JsonParser parser;
  api.get_object("/apis", parser, "groups")["groups"].for_each_item([&](JsonView group) {
    group["versions"].for_each_item([&](JsonView version) {
      groups[group["name"].scalar_text()].push_back(version["version"].scalar_text());
    });
  });
  if (!groups.contains("apps"))
    throw cluster::ApiError(0, "the reply lists no API groups", "/apis");
  return groups;
}

report::Json check_fields(const Finding& finding) {
  auto workloads = report::Json::array();
  for (const auto& [within, owner] : finding.workloads)
    workloads.push_back({{"namespace", within}, {"kind", owner.kind}, {"name", owner.name}});
  return {{"check", finding.code},
          {"title", finding.subject},
          {"result", code_of(finding.result)},
          {"cause", report::or_null(finding.cause)},
          {"permission", report::or_null(finding.permission)},
          {"detail", finding.sentence},
          {"workloads", workloads},
          {"nodes", report::Json::array()},
          {"advice", finding.cure.text},
          {"values", finding.cure.values},
          {"commands", finding.cure.commands}};
}

void sum_up(const CheckInputs& inputs, report::Report& result) {
  std::set<WorkloadName> names;
  for (const AffectedPod& affected : inputs.affected_pods) names.insert(affected.name());
  for (Finding& finding : result.findings) finding.fields = check_fields(finding);
  const auto count = [&](Result wanted) {
    return std::ranges::count(result.findings, wanted, &Finding::result);
  };
  const cluster::RulesSource rules_source = inputs.webhooks.releases().front().rules_source;
  const Level level = inputs.options.least_level;
  result.remarks = {
      std::string(describe_rules_source(rules_source)),
      std::format("Workloads whose pods would be changed if each namespace had opted "
                  "in at the level {}{}: {}.",
                  level_name(level), level == Level::kAll ? "" : " or its own", names.size())};
  result.closing = {std::format("Checks: {} passed, {} failed, {} with a warning, {} not checked.",
                                count(Result::kPassed), count(Result::kFailed),
                                count(Result::kWarning), count(Result::kNotChecked))};
  result.fields.update({{"basis", code_of(rules_source)},
                        {"level", level_name(level)},
                        {"workloads", names.size()},
                        {"failed", count(Result::kFailed)},
                        {"warnings", count(Result::kWarning)},
                        {"notChecked", count(Result::kNotChecked)}});
}

}  // namespace

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Rules CheckInputs::rules_for(const cluster::Pod& pod) const {
  return at_level(webhooks.rules_for(pod), options.least_level);
}

report::Report run_checks(cluster::Connection& connection, const Options& options) {
  auto api_groups = read_api_groups(connection.api());
  const auto within = connection.namespace_of(options.scope);
  cluster::Snapshot snapshot;
  read_installation(connection, within, cluster::IfMissing::kThrow, snapshot);
  // Look for replicas with no registration, which must not be reported as "not installed yet".
  if (snapshot.registrations && snapshot.registrations->empty())
    read_carriers(connection, "", snapshot);
  read_mps_nodes(connection, snapshot);
  const advice::Webhooks installed(snapshot);
  const advice::Webhooks webhooks =
      options.preview ? advice::Webhooks(snapshot, options.preview) : installed;
  CheckInputs inputs{options, connection, within, snapshot, webhooks, std::move(api_groups)};

  report::Report result{.list_name = "checks"};
  result.add_unread(snapshot.unread, "settings");
  result.add_unread(find_affected_pods(inputs), "workloads");
  result.findings.append_range(check_neighbours(inputs));
  DryRuns dry_runs(connection.api(), options.max_dry_runs);
  // This check runs first, so that the workloads' many dry runs cannot use up --max-dry-runs.
  auto working = check_working(inputs, installed, dry_runs);
  result.findings.append_range(check_admission(inputs, dry_runs));
  result.findings.append_range(std::move(working));
  sum_up(inputs, result);
  return result;
}

}  // namespace shm_injector::check
