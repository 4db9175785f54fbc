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

void Report::add_unread(const std::vector<cluster::Unread>& unread) {
  for (const auto& each : unread)
    findings.push_back(Finding{"unread", "Reading " + each.what}.unchecked(each));
}

Result Report::result() const {
  return findings.empty() ? Result::kPassed
                          : std::ranges::max_element(findings, {}, &Finding::result)->result;
}

Json Report::to_json() const {
  Json document = {{"version", 1}, {"result", code_of(result())}};
  if (!fields.is_null()) document.update(fields);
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

}  // namespace shm_injector::report
