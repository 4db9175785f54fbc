#include <format>

#include "tools/report/suggestion.h"
#include "tools/top/top_report.h"

namespace shm_injector::top {
namespace {

std::string suggestion_text(const advice::Assessment& assessment) {
  using enum advice::Cure;
  if (assessment.cure == kEmptyVolume) return "a new pod";
  if (assessment.cure == kMoreMemory) return "a higher memory limit";
  if (assessment.cure == kNothing) return "-";
  return format_quantity(assessment.size) + (assessment.memory_limit
                                                 ? ", with a higher memory limit"
                                             : assessment.size_max ? ", with a higher size.max"
                                                                   : "");
}

}  // namespace

report::Finding present(const Row& row, bool with_namespace) {
  using enum report::Result;
  using report::or_null;
  const auto& usage = row.usage;
  const std::string condition(row.advice.empty() ? "" : code_of(row.assessment.condition));
  report::Finding finding{
      .code = condition.empty() ? "usage" : condition,
      .subject = with_namespace ? row.namespace_name + '/' + row.name : row.name,
      .result = !row.advice.empty() ? kFailed
                : usage             ? kPassed
                : row.node.empty()  ? kSkipped
                                    : kNotChecked,
      .sentence = row.why_unknown,
      .cure = {row.advice},
      .row = {row.name, usage ? usage->used_text() : "unknown",
              usage ? describe_size(usage->size) : "-",
              usage ? std::format("{}%", usage->percent()) : "-",
              row.memory_limit.transform(describe_size).value_or("none"),
              row.age ? std::format("{}s", row.age->count()) : "-",
              suggestion_text(row.assessment)},
      .fields = {{"namespace", row.namespace_name},
                 {"name", row.name},
                 {"node", or_null(row.node)},
                 {"volume", or_null(row.volume)},
                 {"usedBytes", or_null(usage.transform([](Usage each) { return each.used; }))},
                 {"sizeBytes", or_null(usage.transform([](Usage each) { return each.size; }))},
                 {"percent", or_null(usage.transform(&Usage::percent))},
                 {"memoryLimitBytes", or_null(row.memory_limit)},
                 {"ageSeconds", or_null(row.age.transform([](auto age) { return age.count(); }))},
                 {"source", row.source == Source::kExec ? "exec" : "kubelet"},
                 {"unknown", or_null(row.why_unknown)},
                 {"condition", or_null(condition)},
                 {"suggestion", report::suggestion_json(row.assessment)},
                 {"advice", or_null(row.advice)}}};
  if (with_namespace) finding.row.insert(finding.row.begin(), row.namespace_name);
  return finding;
}

}  // namespace shm_injector::top
