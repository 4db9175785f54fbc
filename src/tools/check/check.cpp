#include "tools/check/check.h"

#include <algorithm>
#include <format>
#include <utility>

#include "cluster/dry_runs.h"
#include "cluster/live_cluster.h"
#include "shm_injector/text.h"
#include "tools/check/survey.h"

namespace shm_injector::check {
namespace {

auto read_api_groups(cluster::ApiClient& api) {
  decltype(Survey::api_groups) groups;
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

void sum_up(const Survey& survey, report::Report& result) {
  std::set<WorkloadName> names;
  for (const Subject& subject : survey.subjects) names.insert(subject.name());
  for (Finding& finding : result.findings) finding.fields = check_fields(finding);
  const auto count = [&](Result wanted) {
    return std::ranges::count(result.findings, wanted, &Finding::result);
  };
  const cluster::Basis basis = survey.webhooks.releases().front().basis;
  const Level level = survey.options.least_level;
  result.remarks = {
      std::string(describe_basis(basis)),
      std::format("Workloads whose pods would be changed if each namespace had opted "
                  "in at the level {}{}: {}.",
                  level_name(level), level == Level::kAll ? "" : " or its own", names.size())};
  result.closing = {std::format("Checks: {} passed, {} failed, {} with a warning, {} not checked.",
                                count(Result::kPassed), count(Result::kFailed),
                                count(Result::kWarning), count(Result::kNotChecked))};
  result.fields.update({{"basis", code_of(basis)},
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

Rules Survey::rules_for(const cluster::Pod& pod) const {
  return webhooks.rules_for(pod).at(options.least_level);
}

report::Report run_checks(cluster::Connection& connection, const Options& options) {
  auto api_groups = read_api_groups(connection.api());
  const auto within = connection.namespace_of(options.scope);
  cluster::Snapshot snapshot;
  read_installation(connection, within, cluster::IfMissing::kThrow, snapshot);
  // Replicas that nothing calls must not pass for a cluster before its install.
  if (snapshot.registrations && snapshot.registrations->empty())
    read_carriers(connection, "", snapshot);
  read_mps_nodes(connection, snapshot);
  const advice::Webhooks installed(snapshot);
  const advice::Webhooks webhooks =
      options.preview ? advice::Webhooks(snapshot, options.preview) : installed;
  Survey survey{options, connection, within, snapshot, webhooks, std::move(api_groups)};

  report::Report result{.list_name = "checks"};
  result.add_unread(snapshot.unread, "settings");
  result.add_unread(find_subjects(survey), "workloads");
  result.findings.append_range(check_neighbours(survey));
  DryRuns dry_runs(connection.api(), options.max_dry_runs);
  // This goes first, so that the many dry runs of the workloads cannot use up the bound.
  auto working = check_working(survey, installed, dry_runs);
  result.findings.append_range(check_admission(survey, dry_runs));
  result.findings.append_range(std::move(working));
  sum_up(survey, result);
  return result;
}

}  // namespace shm_injector::check
