#include <format>

#include "tools/audit/audit_report.h"

namespace shm_injector::audit {
namespace {

using report::or_null;

report::Finding present_finding(const Finding& finding) {
  const Risk& risk = finding.risk;
  const auto owner = finding.owner.kind + '/' + finding.owner.name;
  const std::string level = is_note(risk.code) ? "note" : "risk";
  const std::string code(code_of(risk.code));
  const std::string cause(risk.webhook_fixes_it ? code_of(finding.reach.cause) : "");
  const std::string_view victim = finding.health == cluster::Health::kFine     ? ""
                                  : finding.health == cluster::Health::kFailed ? "failed"
                                                                               : "crash-looping";
  const bool has_no_size = risk.code == Code::kMisplacedKey || risk.code == Code::kMpsNode;
  const auto* none = has_no_size ? "-" : "no limit";
  return {.code = code,
          .subject = owner + " in " + finding.namespace_name,
          .result = is_note(risk.code) ? report::Result::kNote : report::Result::kFailed,
          .sentence = finding.detail(),
          .cure = finding.fix,
          .row = {finding.namespace_name, owner, std::to_string(finding.pods.size()), level, code,
                  cause.empty() ? "-" : cause, risk.current.transform(describe_size).value_or(none),
                  risk.size.transform(format_quantity).value_or(none)},
          .fields = {{"namespace", finding.namespace_name},
                     {"owner", {{"kind", finding.owner.kind}, {"name", finding.owner.name}}},
                     {"pods", finding.pods},
                     {"level", level},
                     {"code", code},
                     {"cause", or_null(cause)},
                     {"victim", or_null(victim)},
                     {"detail", finding.detail()},
                     {"current", or_null(risk.current.transform(format_quantity))},
                     {"size", or_null(risk.size.transform(format_quantity))},
                     {"advice", finding.fix.advice},
                     {"commands", finding.fix.commands}}};
}

}  // namespace

report::Report present(const Report& audit) {
  auto caveats = audit.caveats;
  for (const auto& unread : audit.unread) caveats.push_back(unread.sentence());
  report::Report result{
      .remarks = audit.caveats,
      .columns = {"NAMESPACE", "OWNER", "PODS", "LEVEL", "FINDING", "CAUSE", "NOW", "WOULD GET"},
      .closing = {std::format("Pods: {} live, {} ML, {} at risk.", audit.pods, audit.ml_pods,
                              audit.pods_at_risk)},
      .fields = {{"basis", code_of(audit.basis)},
                 {"configurationKnown", audit.configuration_is_known},
                 {"webhooks", audit.webhooks},
                 {"caveats", caveats},
                 {"pods", audit.pods},
                 {"mlPods", audit.ml_pods},
                 {"podsAtRisk", audit.pods_at_risk},
                 {"unmatchedPods", audit.unmatched_pods},
                 {"victims", audit.victims},
                 {"fallbackPods", audit.fallback_pods}},
      .list_name = "findings"};
  result.remarks.emplace_back(describe_basis(audit.basis));
  for (const auto& finding : audit.findings) result.findings.push_back(present_finding(finding));
  result.add_unread(audit.unread);

  const auto count = [&](std::size_t pods, std::string_view which) {
    if (pods > 0) result.closing.push_back(std::format("Pods {}: {}.", which, pods));
  };
  count(audit.victims, "with 64Mi that have failed or are crash-looping");
  count(audit.unmatched_pods, "that are not marked as ML, but that the level auto would help");
  count(audit.fallback_pods, "that the fallback policy patched while the webhook was down");
  if (audit.pods_at_risk == 0 && !audit.configuration_is_known) {
    result.closing.emplace_back(
        "The webhook's configuration could not be read, so this count rests on the defaults, and "
        "misses any pod that only that configuration marks as ML. Give it with --config to be "
        "sure.");
  }
  return result;
}

}  // namespace shm_injector::audit
