#include "tools/check/check.h"

#include <algorithm>
#include <format>
#include <future>
#include <stdexcept>
#include <utility>

#include "cluster/mps_nodes.h"
#include "shm_injector/text.h"
#include "tools/check/dry_runs.h"
#include "tools/check/survey.h"

namespace shm_injector::check {
namespace {

/// What stands between `lead` and the next quote.
std::string_view quoted_after(std::string_view text, std::string_view lead) {
  const auto at = text.find(lead);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + lead.size());
  return text.substr(0, text.find('\''));
}

/// From the API server's "User 'a' cannot list resource 'jobs' in API group 'batch' ...".
std::string permission_in(std::string_view complaint) {
  for (const std::string_view verb : {"get", "list", "create"}) {
    const auto resource = quoted_after(complaint, std::format("cannot {} resource '", verb));
    if (resource.empty()) continue;
    const auto group = quoted_after(complaint, " in API group '");
    const auto within = quoted_after(complaint, " in the namespace '");
    return std::format("{} {}{}{} {}{}", verb, resource, group.empty() ? "" : ".", group,
                       within.empty() ? "across the cluster" : "in the namespace ", within);
  }
  return "";
}

/// It is the first call, so it is the one that may ask for a login.
auto read_api_groups(const Kubectl& kubectl) {
  JsonParser parser;
  const auto list = parser.parse(kubectl.require({"get", "--raw=/apis"}, "reach the cluster"));
  if (!list) throw std::runtime_error("cannot read kubectl's output: " + list.error());
  decltype(Survey::api_groups) groups;
  (*list)["groups"].for_each_item([&](JsonView group) {
    group["versions"].for_each_item([&](JsonView version) {
      groups[group["name"].scalar_text()].push_back(version["version"].scalar_text());
    });
  });
  return groups;
}

std::vector<Result> doubts_about_settings(const Survey& survey) {
  const Result line{.check = "settings", .title = "The settings in force"};
  std::vector<Result> results;
  results.reserve(survey.snapshot.complaints.size());
  for (const auto& complaint : survey.snapshot.complaints)
    results.push_back(line.unchecked(complaint));
  if (results.empty() &&
      !std::ranges::all_of(survey.webhooks.releases(), &cluster::Release::policy_is_known)) {
    results.push_back(line.unchecked("The webhook's configuration is missing or unreadable"));
  }
  for (auto& result : results) result.detail += " The other checks assume the defaults for this.";
  return results;
}

nlohmann::ordered_json describe(const Result& result) {
  using Ordered = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? Ordered() : Ordered(text);
  };
  auto workloads = Ordered::array();
  for (const auto& [within, owner] : result.workloads)
    workloads.push_back({{"namespace", within}, {"kind", owner.kind}, {"name", owner.name}});
  return {{"check", result.check},
          {"title", result.title},
          {"result", code_of(result.verdict)},
          {"cause", or_null(result.cause)},
          {"permission", or_null(result.permission)},
          {"detail", result.detail},
          {"workloads", workloads},
          {"nodes", result.nodes},
          {"advice", result.cure.advice},
          {"values", result.cure.values},
          {"commands", result.cure.commands}};
}

}  // namespace

std::string_view code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::kPassed: return "passed";
    case Verdict::kWarning: return "warning";
    case Verdict::kFailed: return "failed";
    case Verdict::kNotChecked: return "not-checked";
    case Verdict::kSkipped: return "skipped";
  }
  std::unreachable();
}

Result Result::unchecked(std::string_view complaint) const {
  Result result{.check = check,
                .title = title,
                .verdict = Verdict::kNotChecked,
                .permission = permission_in(complaint)};
  result.detail = result.permission.empty()
                      ? std::format("{}.", complaint)
                      : std::format("You lack the permission to {}.", result.permission);
  return result;
}

std::size_t Report::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(results, verdict, &Result::verdict));
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Rules Survey::rules_for(const cluster::Pod& pod) const {
  return webhooks.rules_for(pod).at(options.least_level);
}

std::string Survey::setting(const cluster::Pod& pod, std::string_view key,
                            const Json& value) const {
  const auto& entries = webhooks.release_for(pod).policy.namespaces;
  const auto entry = std::ranges::find_if(entries, [&](const NamespaceRules& each) {
    return any_glob_matches(each.names, pod.namespace_name);
  });
  const auto within =
      entry == entries.end() ? "" : std::format("namespaces[{}].", entry - entries.begin());
  return std::format("config.{}{}={}", within, key, one_line(value));
}

Report run_checks(Options options) {
  auto api_groups = read_api_groups(options.kubectl);
  std::string& within = options.scope.namespace_name;
  if (!options.scope.all_namespaces && within.empty()) within = options.kubectl.current_namespace();
  auto snapshot = cluster::read_installation(options.kubectl, within, cluster::IfMissing::kThrow);
  const advice::Webhooks installed(snapshot);
  const advice::Webhooks webhooks(snapshot, options.preview);
  Survey survey{options, snapshot, webhooks, std::move(api_groups)};

  Report report{.basis = webhooks.releases().front().basis,
                .least_level = options.least_level,
                .results = doubts_about_settings(survey)};
  if (auto nodes = cluster::list_mps_nodes(options.kubectl)) snapshot.mps_nodes = *std::move(nodes);
  report.results.append_range(find_subjects(survey));
  std::set<WorkloadName> names;
  for (const Subject& subject : survey.subjects) names.insert(subject.name());
  report.workloads = names.size();

  // This only reads, so it need not wait for the dry runs.
  auto surroundings = std::async(std::launch::async, check_neighbours, std::cref(survey));
  DryRuns dry_runs(options.kubectl, options.max_dry_runs);
  // This goes first, so that the many dry runs of the workloads cannot use up the bound.
  auto working = check_working(survey, installed, dry_runs);
  auto admission = check_admission(survey, dry_runs);
  report.results.append_range(surroundings.get());
  report.results.append_range(std::move(admission));
  report.results.append_range(std::move(working));
  return report;
}

std::string to_json(const Report& report) {
  nlohmann::ordered_json document = {{"version", 1},
                                     {"basis", code_of(report.basis)},
                                     {"level", level_name(report.least_level)},
                                     {"workloads", report.workloads},
                                     {"failed", report.count(Verdict::kFailed)},
                                     {"warnings", report.count(Verdict::kWarning)},
                                     {"notChecked", report.count(Verdict::kNotChecked)}};
  for (const auto& result : report.results) document["checks"].push_back(describe(result));
  return document.dump(2, ' ', true, Json::error_handler_t::replace);
}

}  // namespace shm_injector::check
