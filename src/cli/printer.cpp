#include "cli/printer.h"

#include <algorithm>
#include <format>
#include <iostream>
#include <map>
#include <ranges>
#include <tuple>

#include "cli/terminal.h"
#include "cluster/kubectl.h"
#include "shm_injector/text.h"

namespace shm_injector::cli {
namespace {

using report::Finding;
using report::Result;

const std::string kIndent(13, ' ');

Colour colour_of(Result result) {
  if (result == Result::kSkipped) return Colour::kNone;
  if (result == Result::kPassed) return Colour::kGreen;
  return result == Result::kFailed ? Colour::kRed : Colour::kYellow;
}

void print_paragraph(std::string_view lead, std::string_view text) {
  constexpr std::size_t kWidth = 100;
  if (text.empty()) return;
  std::string line(lead);
  for (const auto range : std::views::split(text, ' ')) {
    const std::string_view word(range);
    if (line.size() > lead.size() && line.size() + 1 + word.size() > kWidth) {
      std::cout << line << '\n';
      line.assign(lead.size(), ' ');
    }
    if (line.size() > lead.size()) line += ' ';
    line += word;
  }
  std::cout << line << '\n';
}

/// One to a line and never wrapped, so that each can be copied.
void print_items(std::string lead, const std::ranges::sized_range auto& items) {
  constexpr std::size_t kMostShown = 20;
  for (const auto& item : items | std::views::take(kMostShown)) {
    std::cout << lead << item << '\n';
    lead.assign(lead.size(), ' ');
  }
  if (items.size() > kMostShown)
    std::cout << lead << "# and " << items.size() - kMostShown << " more, which -o json lists\n";
}

void print_finding(const Finding& finding, const std::vector<std::string>& subjects) {
  std::string result(finding.code.empty() ? "cure" : code_of(finding.result));
  std::ranges::replace(result, '-', ' ');
  std::cout << paint(std::format("{:<13}", result), colour_of(finding.result))
            << listed_with_and(subjects) << '\n';
  print_paragraph(kIndent, finding.sentence);
  print_items(kIndent + "Workloads:  ",
              finding.workloads | std::views::transform([](const auto& name) {
                return std::format("{}/{} in {}", name.owner.kind, name.owner.name,
                                   name.namespace_name);
              }));
  print_paragraph(kIndent + (finding.code.empty() ? "" : "Cure:       "), finding.cure.advice);
  print_items(kIndent + "Helm value: ",
              finding.cure.values | std::views::transform([](const auto& value) {
                return "--set-json " + shell_word(value);
              }));
  print_items(kIndent + "    ", finding.cure.commands);
}

/// Findings that differ only in their subject, as a job's replicas do, share a paragraph.
void print_findings(const std::vector<Finding>& findings) {
  const auto key_of = [](const Finding& each) {
    return std::tie(each.code, each.result, each.sentence, each.workloads, each.cure.advice,
                    each.cure.commands);
  };
  std::map<decltype(key_of(findings.front())), std::vector<std::string>> subjects;
  for (const Finding& finding : findings) subjects[key_of(finding)].push_back(finding.subject);
  for (const Finding& finding : findings) {
    const auto group = subjects.extract(key_of(finding));
    if (group && !(finding.sentence.empty() && finding.cure.advice.empty()))
      print_finding(finding, group.mapped());
  }
}

void print_text(const report::Report& report) {
  for (const auto& remark : report.remarks) std::cerr << remark << '\n';
  std::vector<std::vector<Cell>> rows;
  for (const Finding& finding : report.findings) {
    if (finding.row.empty()) continue;
    auto& cells = rows.emplace_back(finding.row.begin(), finding.row.end());
    if (finding.result > Result::kSkipped) cells.front().colour = colour_of(finding.result);
  }
  if (!rows.empty()) {
    print_table(report.columns, rows);
    if (report.result() > Result::kSkipped || !report.closing.empty()) std::cout << '\n';
  }
  print_findings(report.findings);
  if (report.closing.empty()) return;
  std::cout << (report.findings.empty() ? "" : "\n")
            << paint(report.closing.front(), colour_of(report.result())) << '\n';
  for (const auto& text : report.closing | std::views::drop(1)) print_paragraph("", text);
}

}  // namespace

ExitCode print_report(const report::Report& report, std::string_view format) {
  if (format == "json") {
    // A file's name need not be UTF-8.
    std::cout << report.to_json().dump(2, ' ', true, report::Json::error_handler_t::replace)
              << '\n';
  } else {
    print_text(report);
  }
  if (report.result() == Result::kFailed) return ExitCode::kFound;
  return report.result() == Result::kNotChecked ? ExitCode::kCouldNotTell : ExitCode::kFine;
}

}  // namespace shm_injector::cli
