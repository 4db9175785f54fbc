#include "tools/doctor/judgement.h"

#include <algorithm>

#include "shm_injector/joblib.h"
#include "shm_injector/sizing.h"

namespace shm_injector::doctor {
namespace {

using advice::Condition;

std::optional<Bytes> if_limited(std::optional<Bytes> value) {
  return value == kUnlimited ? std::nullopt : value;
}

/// Inside a pod, only a volume makes /dev/shm larger than the default.
bool seems_a_memory_volume(const Evidence& evidence, const Observation& seen) {
  return if_limited(seen.size) > kRuntimeDefaultSize &&
         std::ranges::any_of(evidence.platforms_here, [](Platform platform) {
           return platform == Platform::kKubernetes || platform == Platform::kKubeflow ||
                  platform == Platform::kOpenShift;
         });
}

advice::Situation situation_in(const Evidence& evidence, const Observation& seen) {
  advice::Situation situation = evidence.pod ? evidence.pod->situation : advice::Situation{};
  situation.is_memory_volume |= seems_a_memory_volume(evidence, seen);
  if (seen.size) situation.size = if_limited(seen.size);
  situation.used = seen.used;
  situation.memory_limit = if_limited(seen.memory_limit);
  situation.process_memory = seen.process_memory;
  situation.history.was_oom_killed |= seen.oom_kills > 0;
  if (situation.history.has_restarted && !situation.is_shared && seen.used && seen.charged_files) {
    situation.left_over = *seen.used - std::min(*seen.used, *seen.charged_files);
  }
  return situation;
}

Finding finding_for(Condition condition, const advice::Situation& situation) {
  Finding finding{
      code_of(condition), Kind::kTooSmall, describe(situation, condition), {Remedy::kEnlarge}};
  if (condition == Condition::kCannotStart || condition == Condition::kLeftovers) {
    finding.kind = Kind::kNotSize;
  } else if (condition == Condition::kOomLoop || condition == Condition::kOomKilled) {
    finding.kind = situation.is_memory_volume ? Kind::kShmOrOom : Kind::kNote;
    finding.remedies = {Remedy::kRaiseMemory};
  } else if (condition == Condition::kCrashLoop) {
    finding.kind = Kind::kNote;
    finding.remedies.clear();
  }
  return finding;
}

}  // namespace

Case judge(const Evidence& evidence, const std::vector<Finding>& findings,
           std::optional<Kind> verdict) {
  Case given{.seen = evidence.seen() != nullptr ? *evidence.seen() : Observation{}};
  advice::Situation& situation = given.situation = situation_in(evidence, given.seen);
  const bool is_oom_kill = situation.is_memory_volume && situation.history.was_oom_killed;
  for (const Finding& finding : findings) {
    // A process that merely died points to /dev/shm only while nothing clearer explains it.
    if (!std::ranges::contains(finding.remedies, Remedy::kEnlarge) ||
        (finding.kind == Kind::kShmOrOom && (verdict != Kind::kShmOrOom || is_oom_kill))) {
      continue;
    }
    // joblib can only have filled a /dev/shm that was large enough to draw it.
    const bool is_joblib = std::ranges::contains(finding.remedies, Remedy::kMoveJoblibFolder);
    if (is_joblib && !situation.size) situation.size = 2 * kGi;
    situation.ran_out |= !is_joblib || situation.size > joblib::kThreshold;
  }
  if (evidence.log && situation.ran_out) {
    if (!situation.size && evidence.log->shm_size > 0) situation.size = evidence.log->shm_size;
    situation.need.size = std::max(situation.need.size, evidence.log->largest_size);
  }
  given.assessment =
      assess(situation,
             evidence.pod
                 ? evidence.pod->prospect.outlook
                 : advice::Outlook{.usual_size = advice::usual_size_under(situation.memory_limit)});
  return given;
}

std::vector<Finding> findings_of(const Case& given) {
  const advice::Situation& situation = given.situation;
  const Condition condition = given.assessment.condition;
  std::vector<Finding> findings;
  if (condition != Condition::kFine && condition != Condition::kRanOut) {
    findings.push_back(finding_for(condition, situation));
  }
  if (given.assessment.cure == advice::Cure::kEmptyVolume) return findings;
  if (condition != Condition::kSmall && given.seen.size && given.seen.size <= kRuntimeDefaultSize) {
    findings.push_back(finding_for(Condition::kSmall, situation));
  }
  if (condition != Condition::kOomKilled && situation.history.was_oom_killed) {
    findings.push_back(finding_for(Condition::kOomKilled, situation));
  }
  return findings;
}

}  // namespace shm_injector::doctor
