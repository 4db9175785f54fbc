#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "tools/audit/risks.h"

namespace shm_injector::audit {

std::optional<Risk> find_trouble(const Pod& pod, const Rules& rules,
                                 const advice::Webhooks& webhooks, const Kubectl& kubectl) {
  using advice::Cure;
  if (pod.histories.empty() && pod.stated_needs.empty()) return std::nullopt;
  const Container* main = find_main_container(pod.workload, rules);
  if (main == nullptr || find_exclusion(pod.workload, rules)) return std::nullopt;
  auto state = advice::shm_state_of(pod, *main);
  if (main->shm_mount() == nullptr)
    state.size = decide(pod.workload, rules).size.value_or(kRuntimeDefaultSize);
  const auto condition = condition_of(state);
  if (condition == advice::Condition::kFine || condition == advice::Condition::kSmall)
    return std::nullopt;

  auto next = next_pod_of(pod, *main, webhooks, kubectl);
  next.coverage = advice::kCovered;
  const auto assessment = assess(state, next);
  const Volume* volume = pod.workload.memory_volume_of(*main);
  const auto current = volume != nullptr ? volume->size_limit : kRuntimeDefaultSize;
  Risk risk{
      .finding = {.code = std::string(code_of(condition)),
                  .result = assessment.cure == Cure::kEmptyVolume ? Result::kFailed : Result::kNote,
                  .sentence = describe(state, condition)},
      .current = current,
      .size = assessment.cure == Cure::kMoreShm ? assessment.size : current,
      .cure_needs_webhook =
          assessment.cure == Cure::kMoreShm && next.size_source == advice::SizeSource::kAnnotation};
  risk.finding.sentence.pop_back();
  advice::Step& cure = risk.finding.cure;
  if (const Decision decision = decide(pod.workload, rules);
      assessment.cure == Cure::kMoreShm && decision.changes.size &&
      decision.size >= assessment.size && !assessment.memory_limit &&
      webhooks.coverage(pod).is_attainable()) {
    risk.cure_needs_webhook = true;
    cure = with_rollout({next.recreation.how}, pod, {}, next.recreation, webhooks.snapshot());
    return risk;
  }
  for (const auto& step : assessment.steps) cure.then(step);
  if (assessment.steps.at(0).remedy == advice::kRecreatePod)
    cure = with_rollout(cure, pod, {}, next.recreation, webhooks.snapshot());
  if (condition == advice::Condition::kBelowArguments)
    cure.then(offer_to_raise(pod, rules, assessment.size, webhooks));
  return risk;
}

}  // namespace shm_injector::audit
