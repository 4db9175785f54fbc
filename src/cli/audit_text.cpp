#include "cli/audit_text.h"

#include <format>
#include <iostream>
#include <utility>

#include "cli/paragraph.h"
#include "cli/terminal.h"

namespace shm_injector::cli {
namespace {

std::string describe_basis(const audit::Report& report) {
  using enum cluster::Basis;
  std::string names;
  for (const auto& name : report.webhooks) names += (names.empty() ? "" : ", ") + name;
  switch (report.basis) {
    case kInstalled: return std::format("Judged by the installed webhook: {}.", names);
    case kAssumed: return "Judged by the default configuration and namespace selector.";
    case kNotInstalled: return "The webhook is not installed: this is a preview with its defaults.";
    case kConfig: return "This is a preview with the given configuration.";
  }
  std::unreachable();
}

std::string owner_text(const audit::Finding& finding) {
  return finding.owner.kind + '/' + finding.owner.name;
}

std::vector<Cell> row_for(const audit::Finding& finding) {
  const auto size_text = [](std::optional<Bytes> size) {
    return size ? describe_size(*size) : "no limit";
  };
  const audit::Risk& risk = finding.risk;
  const bool is_note = audit::is_note(risk.code);
  return {{finding.namespace_name},
          {owner_text(finding)},
          {std::to_string(finding.pods.size())},
          {is_note ? "note" : "risk", is_note ? Colour::kYellow : Colour::kRed},
          {std::string(code_of(risk.code))},
          {std::string(risk.webhook_fixes_it ? code_of(finding.reach.cause) : "-")},
          {size_text(risk.current)},
          {risk.size ? format_quantity(*risk.size) : size_text(risk.size)}};
}

void print_findings(const std::vector<audit::Finding>& findings) {
  std::vector<std::vector<Cell>> rows;
  rows.reserve(findings.size());
  for (const auto& finding : findings) rows.push_back(row_for(finding));
  print_table({"NAMESPACE", "OWNER", "PODS", "LEVEL", "FINDING", "CAUSE", "NOW", "WOULD GET"},
              rows);
  for (const auto& finding : findings) {
    std::cout << '\n'
              << paint(owner_text(finding) + " in " + finding.namespace_name, Colour::kBold)
              << '\n';
    print_paragraph("  ", finding.detail());
    print_paragraph("  Fix: ", finding.fix.advice);
    for (const auto& command : finding.fix.commands) std::cout << "       " << command << '\n';
  }
  std::cout << '\n';
}

}  // namespace

void print_audit_report(const audit::Report& report) {
  for (const auto& caveat : report.caveats) std::cerr << caveat << '\n';
  std::cerr << describe_basis(report) << '\n';
  if (!report.findings.empty()) print_findings(report.findings);
  const auto summary = std::format("Pods: {} live, {} ML, {} at risk.", report.pods, report.ml_pods,
                                   report.pods_at_risk);
  std::cout << paint(summary, report.pods_at_risk > 0 ? Colour::kRed : Colour::kGreen) << '\n';
}

}  // namespace shm_injector::cli
