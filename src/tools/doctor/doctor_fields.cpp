#include <format>

#include "tools/doctor/doctor_report.h"
#include "tools/report/suggestion.h"

namespace shm_injector::doctor {
namespace {

using report::Json;
using report::or_null;

Json count_json(std::optional<std::int64_t> value) {
  return value == kUnlimited ? Json("unlimited") : or_null(value);
}

void present_observation(const Observation& seen, report::Report& result) {
  const auto text = [](std::optional<std::int64_t> value, auto describe) -> std::string {
    return value == kUnlimited ? "unlimited" : value.transform(describe).value_or("unknown");
  };
  const auto number = [](std::int64_t value) { return std::to_string(value); };
  result.columns = {"SIZE",           "USED",         "WRITABLE",       "FREE INODES",
                    "LEFTOVER FILES", "MEMORY LIMIT", "OPEN-FILE LIMIT"};
  result.findings.push_back(
      {.code = "observed",
       .result = report::Result::kPassed,
       .row = {seen.exists == false ? "missing" : text(seen.size, describe_size),
               text(seen.used, describe_size),
               !seen.writable   ? "unknown"
               : *seen.writable ? "yes"
                                : "no",
               text(seen.free_inodes, number), text(seen.leftover_files, number),
               text(seen.memory_limit, describe_size), text(seen.open_files, number)}});
  result.fields["observed"] = {{"exists", or_null(seen.exists)},
                               {"writable", or_null(seen.writable)},
                               {"sizeBytes", count_json(seen.size)},
                               {"usedBytes", count_json(seen.used)},
                               {"freeInodes", count_json(seen.free_inodes)},
                               {"leftoverFiles", count_json(seen.leftover_files)},
                               {"leftoverBytes", count_json(seen.leftover_bytes)},
                               {"memoryLimitBytes", count_json(seen.memory_limit)},
                               {"oomKills", count_json(seen.oom_kills)},
                               {"processMemoryBytes", count_json(seen.process_memory)},
                               {"openFiles", count_json(seen.open_files)},
                               {"openFilesHard", count_json(seen.open_files_hard)}};
}

void present_pod(const PodExam& pod, report::Report& result) {
  const PodTarget& target = pod.target;
  result.findings.push_back(
      {"webhook",
       std::format("{}/{}, container {}", target.namespace_name, target.name, target.container),
       report::Result::kNote, "Webhook: " + pod.webhook});
  result.fields["pod"] = {{"namespace", target.namespace_name}, {"name", target.name},
                          {"container", target.container},      {"applied", or_null(pod.applied)},
                          {"fallback", pod.by_fallback},        {"webhook", pod.webhook},
                          {"specOnly", or_null(pod.not_inside)}};
  if (!pod.not_inside.empty()) result.add_unread({{"/dev/shm in the container", pod.not_inside}});
  result.add_unread(pod.unread);
  for (const auto& unread : pod.unread) result.fields["caveats"].push_back(unread.sentence());
}

report::Finding present_sign(const Finding& finding) {
  auto subject = std::format("{}: {}", code_of(finding.kind), finding.code);
  Json log;
  if (finding.count > 0) {
    subject += std::format(
        ", line {}{}{}: {}", finding.line,
        finding.source.empty() ? "" : std::format(" of the {} log", finding.source),
        finding.count > 1 ? std::format(" ({} times in all)", finding.count) : "", finding.excerpt);
    log = {{"line", finding.line},
           {"count", finding.count},
           {"excerpt", finding.excerpt},
           {"source", or_null(finding.source)}};
  }
  return {.code = std::string(finding.code),
          .subject = subject,
          .result = finding.kind == Kind::kNote ? report::Result::kNote : report::Result::kFailed,
          .sentence = finding.cause,
          .fields = {{"code", finding.code},
                     {"kind", code_of(finding.kind)},
                     {"cause", finding.cause},
                     {"log", log}}};
}

}  // namespace

report::Report present(const Report& diagnosis) {
  report::Report result{.closing = {diagnosis.summary},
                        .fields = {{"verdict", nullptr},
                                   {"summary", diagnosis.summary},
                                   {"caveats", diagnosis.caveats},
                                   {"platforms", Json::array()},
                                   {"pod", nullptr},
                                   {"observed", nullptr},
                                   {"condition", code_of(diagnosis.assessment.condition)},
                                   {"suggestion", report::suggestion_json(diagnosis.assessment)},
                                   {"fixes", Json::array()}},
                        .list_name = "findings"};
  result.closing.append_range(diagnosis.caveats);
  for (const Platform platform : diagnosis.platforms)
    result.fields["platforms"].push_back(code_of(platform));
  if (diagnosis.evidence.pod) present_pod(*diagnosis.evidence.pod, result);
  if (const Observation* seen = diagnosis.evidence.seen()) {
    present_observation(*seen, result);
    if (!seen->used && seen->size != kUnlimited && seen->exists != false &&
        result.result() != report::Result::kNotChecked)
      result.add_unread({{"the use of /dev/shm", "The container did not show it"}});
  }
  for (const auto& finding : diagnosis.findings) result.findings.push_back(present_sign(finding));
  for (const Fix& fix : diagnosis.fixes) {
    result.findings.push_back(
        {.subject = std::string(fix.platform ? title_of(*fix.platform) : "On any platform"),
         .result = report::Result::kSkipped,
         .cure = {.advice = fix.text, .commands = fix.lines}});
    result.fields["fixes"].push_back(
        {{"remedy", code_of(fix.remedy)},
         {"platform", fix.platform ? Json(code_of(*fix.platform)) : Json()},
         {"text", fix.text},
         {"lines", fix.lines}});
  }
  const bool is_unknown = result.result() == report::Result::kNotChecked;
  result.fields["verdict"] = diagnosis.verdict ? code_of(*diagnosis.verdict)
                             : is_unknown      ? "unknown"
                                               : "fine";
  return result;
}

}  // namespace shm_injector::doctor
