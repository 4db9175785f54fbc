#include "tools/doctor/doctor_report.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <utility>

#include "shm_injector/sizing.h"

namespace shm_injector::doctor {
namespace {

std::optional<Kind> gravest(const std::vector<Finding>& findings) {
  const auto found = std::ranges::min_element(findings, {}, &Finding::kind);
  if (found == findings.end() || found->kind == Kind::kNote) return std::nullopt;
  return found->kind;
}

std::optional<std::int64_t> if_limited(std::optional<std::int64_t> value) {
  return value == kUnlimited ? std::nullopt : value;
}

/// What the webhook would give, or twice a size that has proved too small, as far as the memory
/// limit allows. If that allows no more, the limit has to grow as well.
Bytes size_to_advise(const Evidence& evidence) {
  const Observation seen = evidence.seen() != nullptr ? *evidence.seen() : Observation{};
  const Container container{.memory_limit = if_limited(seen.memory_limit)};
  const Bytes usual = evidence.pod ? evidence.pod->size : work_out_size({}, container, {}).size;
  const Bytes current = if_limited(seen.size).value_or(0);
  const Bytes wanted = std::max(usual, 2 * std::max(whole_mebibytes(current), kRuntimeDefaultSize));
  const Bytes allowed = container.memory_limit ? size_ceiling(*container.memory_limit) : wanted;
  return allowed > current ? std::min(wanted, allowed) : wanted;
}

Situation situation_of(const Report& report, const Kubectl& kubectl) {
  Situation situation{
      .platforms = report.platforms, .size = size_to_advise(report.evidence), .kubectl = kubectl};
  if (const Observation* seen = report.evidence.seen()) {
    situation.open_files = seen->open_files;
    situation.open_files_hard = seen->open_files_hard;
  }
  if (const auto& pod = report.evidence.pod) {
    situation.namespace_name = pod->target.namespace_name;
    situation.notebook = pod->notebook;
    situation.was_patched = !pod->applied.empty();
  }
  return situation;
}

/// A dead worker is the usual sequel to a clearer message, and then needs no fix of its own.
std::vector<Remedy> remedies_for(const Report& report) {
  std::vector<Remedy> remedies;
  for (const auto& finding : report.findings) {
    if (finding.kind == Kind::kShmOrOom && report.verdict != Kind::kShmOrOom) continue;
    for (const Remedy remedy : finding.remedies) {
      if (!std::ranges::contains(remedies, remedy)) remedies.push_back(remedy);
    }
  }
  return remedies;
}

void add_fixes(Report& report, const Kubectl& kubectl) {
  const Situation situation = situation_of(report, kubectl);
  const Observation* seen = report.evidence.seen();
  const auto limit = seen != nullptr ? if_limited(seen->memory_limit) : std::nullopt;
  for (const Remedy remedy : remedies_for(report)) {
    if (remedy == Remedy::kEnlarge && limit && situation.size > size_ceiling(*limit)) {
      report.fixes.push_back(
          {.remedy = Remedy::kRaiseMemory,
           .text = std::format("First raise the memory limit: {} has no room for {} of /dev/shm.",
                               describe_size(*limit), describe_size(situation.size))});
    }
    std::ranges::move(advise(remedy, situation), std::back_inserter(report.fixes));
  }
}

std::string weigh_shm_against_oom(const Report& report) {
  const std::string either = "A process died, perhaps of a full /dev/shm or by the OOM killer.";
  const Observation* seen = report.evidence.seen();
  if (seen == nullptr)
    return either + " Run doctor in the container, or with --pod, to learn more.";
  if (seen->oom_kills > 0) {
    return "A process died, and the OOM killer has struck here: memory is the likelier cause.";
  }
  const bool space_could_help = std::ranges::any_of(report.findings, [](const Finding& finding) {
    return finding.kind == Kind::kShmOrOom &&
           std::ranges::contains(finding.remedies, Remedy::kEnlarge);
  });
  if (space_could_help && seen->size && seen->size <= kRuntimeDefaultSize) {
    return "A process died, and /dev/shm is small here: its size is the likelier cause.";
  }
  return either + " Run doctor again while the job runs, to see how full /dev/shm gets.";
}

std::string summarise(const Report& report) {
  if (report.verdict == Kind::kTooSmall) return "/dev/shm is too small.";
  if (report.verdict == Kind::kNotSize) {
    return "This is not a size problem: a larger /dev/shm will not cure it.";
  }
  if (report.verdict == Kind::kShmOrOom) return weigh_shm_against_oom(report);
  const Observation* seen = report.evidence.seen();
  if (seen == nullptr) return "The log has no known sign of trouble with shared memory.";
  return seen->size ? "No sign of trouble with shared memory."
                    : "No sign of trouble, but the size of /dev/shm could not be seen.";
}

}  // namespace

const Observation* Evidence::seen() const {
  if (pod) return &pod->seen;
  return here ? &*here : nullptr;
}

Report diagnose(Evidence evidence, const Kubectl& kubectl) {
  Report report{.platforms = evidence.platforms_here};
  const auto add = [&](const std::vector<Finding>& findings) {
    report.findings.insert(report.findings.end(), findings.begin(), findings.end());
    // What did go wrong, in the log, outranks what could.
    if (!report.verdict) report.verdict = gravest(findings);
  };
  if (evidence.log) {
    add(evidence.log->findings);
    if (evidence.log->platform) report.platforms = {*evidence.log->platform};
  }
  if (const Observation* seen = evidence.seen()) add(check(*seen));
  if (evidence.pod) {
    add(evidence.pod->findings);
    report.platforms = {evidence.pod->platform};
  }
  report.evidence = std::move(evidence);
  report.summary = summarise(report);
  add_fixes(report, kubectl);
  return report;
}

}  // namespace shm_injector::doctor
