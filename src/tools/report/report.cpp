#include "tools/report/report.h"

#include <algorithm>
#include <array>
#include <utility>

namespace shm_injector::report {

std::string_view code_of(Result result) {
  // In the order of Result.
  constexpr std::array<std::string_view, 6> kCodes = {"passed",  "skipped",     "note",
                                                      "warning", "not-checked", "failed"};
  return kCodes.at(std::to_underlying(result));
}

Finding Finding::unchecked(const cluster::Unread& unread) const {
  const auto why =
      unread.permission.empty() ? unread.why : "You lack the permission to " + unread.permission;
  return {.code = code, .subject = subject, .sentence = why + '.', .permission = unread.permission};
}

Finding Finding::unchecked(const cluster::ApiError& error) const {
  return unchecked(cluster::Unread::of(subject, error));
}

void Report::add_unread(const std::vector<cluster::Unread>& unread, const std::string& code) {
  for (const auto& each : unread) {
    findings.push_back(Finding{code, "Reading " + each.what}.unchecked(each));
    fields["caveats"].push_back(each.sentence());
  }
}

Result Report::result() const {
  return findings.empty() ? Result::kPassed
                          : std::ranges::max_element(findings, {}, &Finding::result)->result;
}

Json Report::to_json() const {
  Json document = {{"version", 1}, {"result", code_of(result())}};
  if (!fields.is_null()) document.update(fields);
  Json all_caveats = caveats;
  for (const auto& of_unread : document["caveats"]) all_caveats.push_back(of_unread);
  document["caveats"] = std::move(all_caveats);
  Json entries = Json::array();
  Json unchecked = Json::array();
  for (const Finding& finding : findings) {
    if (!finding.fields.is_null()) entries.push_back(finding.fields);
    if (finding.result == Result::kNotChecked)
      unchecked.push_back({{"subject", finding.subject}, {"why", finding.sentence}});
  }
  document[list_name] = std::move(entries);
  document["unchecked"] = std::move(unchecked);
  return document;
}

Json suggestion_json(const advice::Assessment& assessment) {
  if (assessment.cure != advice::Cure::kMoreShm) return nullptr;
  return {{"sizeBytes", assessment.size},
          {"needsMemoryLimitBytes", or_null(assessment.memory_limit)},
          {"needsSizeMaxBytes", or_null(assessment.size_max)},
          {"needsLimitRangeMaxBytes", or_null(assessment.limit_range_max)}};
}

}  // namespace shm_injector::report
