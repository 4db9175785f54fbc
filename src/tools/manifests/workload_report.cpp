#include <format>

#include "shm_injector/text.h"
#include "support/input.h"
#include "tools/manifests/manifests.h"

namespace shm_injector {

void WorkloadReport::take(const Decision& decision) {
  reason = reason_code(decision.reason);
  sentence = decision.sentence;
  changes = !decision.changes.empty();
  size = decision.size;
  main_container = printable(decision.main_container);
  matched = decision.matched;
  warnings = decision.warnings;
  companions = describe_companions(decision.changes);
}

void WorkloadReport::add_to(report::Report& result, const std::string& path) const {
  using enum report::Result;
  using report::or_null;
  // Terminals and editors turn FILE:LINE into a link.
  const auto location = std::format("{}:{}", path == "-" ? "stdin" : printable_path(path), line);
  const auto quantity = size.transform(format_quantity);
  const std::string code(reason);
  const bool is_unknown = reason == kUnresolvedParameter || reason == kDryRunFailed ||
                          reason == reason_code(Reason::kUnreadable);
  result.findings.push_back(
      {.code = code,
       .subject = location,
       .result = reason == kDryRunRefused ? kFailed
                 : is_unknown             ? kNotChecked
                                          : kPassed,
       .sentence = is_unknown ? sentence : "",
       .row = {location, name.empty() ? kind : kind + '/' + name, quantity.value_or("-"),
               main_container.empty() ? "-" : main_container, code,
               sentence + (matched.empty() ? "" : "; ML by " + matched) +
                   (companions.empty() ? "" : "; adds " + companions)},
       .fields = {{"file", path},
                  {"line", line},
                  {"kind", kind},
                  {"namespace", or_null(namespace_name)},
                  {"name", or_null(name)},
                  {"path", pointer},
                  {"changed", changes},
                  {"size", or_null(quantity)},
                  {"sizeBytes", or_null(size)},
                  {"mainContainer", or_null(main_container)},
                  {"reason", code},
                  {"matched", or_null(matched)},
                  {"message", sentence},
                  {"alsoAdded", or_null(companions)},
                  {"warnings", warnings},
                  {"notes", notes}}});
  for (const auto& text : warnings) result.findings.push_back({code, location, kWarning, text});
  for (const auto& text : notes) result.findings.push_back({code, location, kNote, text});
}

}  // namespace shm_injector
