#include <algorithm>
#include <format>
#include <utility>

#include "shm_injector/joblib.h"
#include "shm_injector/sizing.h"
#include "tools/doctor/doctor.h"
#include "tools/logs/symptoms.h"

namespace shm_injector::doctor {
namespace {

using advice::Condition;
using report::Json;

std::optional<Bytes> if_limited(std::optional<Bytes> value) {
  return value == kUnlimited ? std::nullopt : value;
}

report::Finding finding_of(const Symptom& symptom) {
  const char* kind = kKindCodes.at(std::to_underlying(symptom.kind));
  auto subject = std::format("{}: {}", kind, symptom.code);
  Json log;
  if (symptom.count > 0) {
    subject += std::format(
        ", line {}{}{}: {}", symptom.line,
        symptom.source.empty() ? "" : std::format(" of the {} log", symptom.source),
        symptom.count > 1 ? std::format(" ({} times in all)", symptom.count) : "", symptom.excerpt);
    log = {{"line", symptom.line},
           {"count", symptom.count},
           {"excerpt", symptom.excerpt},
           {"source", report::or_null(symptom.source)}};
  }
  return {
      .code = std::string(symptom.code),
      .subject = subject,
      .result = symptom.kind == Kind::kNote ? report::Result::kNote : report::Result::kFailed,
      .sentence = symptom.cause,
      .fields = {{"code", symptom.code}, {"kind", kind}, {"cause", symptom.cause}, {"log", log}}};
}

/// Turns the evidence into a report, with the help of `advice::assess`.
class Diagnosis {
 public:
  explicit Diagnosis(Evidence evidence)
      : evidence_(std::move(evidence)),
        seen_(evidence_.seen.value_or(Observation{})),
        state_(evidence_.state) {}

  report::Report make() && {
    if (evidence_.log) {
      add(evidence_.log->symptoms);
      if (evidence_.log->platform && !evidence_.next)
        evidence_.platforms = {*evidence_.log->platform};
    }
    add(evidence_.of_status);
    // A failure in the log counts for more than a risk that was seen in the container.
    const Kind verdict_of_failures = verdict_;
    take_in_observation();
    take_in_failures();
    assessment_ =
        assess(state_, evidence_.next.value_or(advice::next_pod_under(state_.memory_limit)));
    add_conditions();
    add(evidence_.of_spec);
    add(check(seen_));
    if (verdict_of_failures != Kind::kNote) verdict_ = verdict_of_failures;
    // A restart loop decides the verdict, whatever went wrong in the last run.
    if (is_looping()) verdict_ = symptom_for(assessment_.condition).kind;
    return write_report();
  }

 private:
  void add(const std::vector<Symptom>& symptoms) {
    symptoms_.append_range(symptoms);
    for (const Symptom& symptom : symptoms) verdict_ = std::min(verdict_, symptom.kind);
  }

  [[nodiscard]] bool is_looping() const { return assessment_.cure == advice::Cure::kEmptyVolume; }

  void take_in_observation() {
    // Inside a pod, only a volume makes /dev/shm larger than the default.
    state_.is_memory_volume |= !evidence_.next && if_limited(seen_.size) > kRuntimeDefaultSize &&
                               std::ranges::any_of(evidence_.platforms, [](Platform platform) {
                                 return platform <= Platform::kOpenShift;
                               });
    if (seen_.size) state_.size = if_limited(seen_.size);
    state_.used = seen_.used;
    state_.memory_limit = if_limited(seen_.memory_limit);
    state_.process_memory = seen_.process_memory;
    state_.history.was_oom_killed |= seen_.oom_kills > 0;
    if (state_.history.has_restarted && !state_.is_shared && seen_.used && seen_.charged_files)
      state_.left_over = *seen_.used - std::min(*seen_.used, *seen_.charged_files);
  }

  void take_in_failures() {
    const bool is_oom_kill = state_.is_memory_volume && state_.history.was_oom_killed;
    for (const Symptom& symptom : symptoms_) {
      // A death with no stated cause points to /dev/shm only if nothing clearer explains it.
      if (!std::ranges::contains(symptom.remedies, kEnlarge) ||
          (symptom.kind == Kind::kShmOrOom && (verdict_ != Kind::kShmOrOom || is_oom_kill))) {
        continue;
      }
      // joblib uses /dev/shm only above its threshold, so it cannot have filled a smaller one.
      const bool is_joblib = std::ranges::contains(symptom.remedies, kMoveJoblibFolder);
      if (is_joblib && !state_.size) state_.size = 2 * kGi;
      state_.ran_out |= !is_joblib || state_.size > joblib::kThreshold;
    }
    if (const auto& log = evidence_.log; log && state_.ran_out) {
      if (!state_.size && log->shm_size > 0) state_.size = log->shm_size;
      state_.need.size = std::max(state_.need.size, log->largest_size);
    }
  }

  [[nodiscard]] Symptom symptom_for(Condition condition) const {
    Symptom symptom{code_of(condition), Kind::kTooSmall, describe(state_, condition), {kEnlarge}};
    if (condition == Condition::kCannotStart || condition == Condition::kLeftovers) {
      symptom.kind = Kind::kNotSize;
    } else if (condition == Condition::kOomLoop || condition == Condition::kOomKilled) {
      symptom.kind = state_.is_memory_volume ? Kind::kShmOrOom : Kind::kNote;
      symptom.remedies = {kRaiseMemory};
    } else if (condition == Condition::kCrashLoop) {
      symptom.kind = Kind::kNote;
      symptom.remedies.clear();
    }
    return symptom;
  }

  /// Adds the advisor's condition first, and then any less serious condition that also holds.
  void add_conditions() {
    using enum Condition;
    const Condition condition = assessment_.condition;
    if (condition != kFine && condition != kRanOut) add({symptom_for(condition)});
    if (is_looping()) return;
    if (condition != kSmall && seen_.size && seen_.size <= kRuntimeDefaultSize)
      add({symptom_for(kSmall)});
    if (condition != kOomKilled && state_.history.was_oom_killed) add({symptom_for(kOomKilled)});
  }

  /// The remedies to offer. A worker's death that follows a clearer failure needs none of its own.
  [[nodiscard]] std::vector<Remedy> remedies() const {
    std::vector<Remedy> all;
    for (const auto& symptom : symptoms_) {
      if (is_looping() || (symptom.kind == Kind::kShmOrOom && verdict_ != Kind::kShmOrOom))
        continue;
      for (const Remedy& remedy : symptom.remedies) {
        if (!std::ranges::contains(all, remedy)) all.push_back(remedy);
      }
    }
    return all;
  }

  [[nodiscard]] std::string weigh_shm_against_oom() const {
    if (std::ranges::contains(symptoms_, found::kBusErrorWithRoom.code, &Symptom::code))
      return "A process died, but /dev/shm had room when it was last seen: look for another cause.";
    if (std::ranges::contains(symptoms_, found::kJoblibFolderFull.code, &Symptom::code))
      return "joblib's temporary folder is full, and that may be /dev/shm.";
    const std::string either = "A process died, perhaps of a full /dev/shm or by the OOM killer.";
    if (!evidence_.seen)
      return either + " Run doctor in the container, or with --pod, to learn more.";
    if (seen_.oom_kills > 0 || assessment_.condition == Condition::kOomKilled)
      return "A process died, and the OOM killer has struck here: memory is the likelier cause.";
    if (state_.ran_out && seen_.size && seen_.size <= kRuntimeDefaultSize)
      return "A process died, and /dev/shm is small here: its size is the likelier cause.";
    return either + " Run doctor again while the job runs, to see how full /dev/shm gets.";
  }

  [[nodiscard]] std::string summary() const {
    if (assessment_.condition == Condition::kCannotStart)
      return "The container cannot start until you recreate the pod.";
    if (is_looping())
      return "The container keeps restarting, and a larger /dev/shm will not cure that.";
    if (verdict_ == Kind::kTooSmall) return "/dev/shm is too small.";
    if (verdict_ == Kind::kNotSize)
      return "This is not a size problem: a larger /dev/shm will not cure it.";
    if (verdict_ == Kind::kShmOrOom) return weigh_shm_against_oom();
    if (!evidence_.seen) return "The log has no known sign of trouble with shared memory.";
    return seen_.size ? "No sign of trouble with shared memory."
                      : "No sign of trouble, but the size of /dev/shm could not be seen.";
  }

  /// Says what is and is not ruled out when doctor finds no trouble.
  [[nodiscard]] std::string describe_limits() const {
    if (!evidence_.seen) {
      return "That rules out the usual messages of a full or broken /dev/shm. It does not rule out "
             "a process that hung or died without a word, or an error in another process's log. "
             "Run doctor in the container, or with --pod, to see /dev/shm itself.";
    }
    return std::format(
        "{} It does not rule out a /dev/shm that fills only under load, since PyTorch's files go "
        "when their process dies. Run doctor again while the job runs{}.",
        seen_.used ? "That rules out a /dev/shm that has the default 64Mi, is full or cannot be "
                     "written right now."
                   : "That is uncertain, since the use of /dev/shm could not be seen.",
        evidence_.log ? "" : ", or give it the job's log");
  }

  report::Report write_report() {
    report::Report result = std::move(evidence_.report);
    result.list_name = "findings";
    result.closing = {summary()};
    if (verdict_ == Kind::kNote) result.caveats.insert(result.caveats.begin(), describe_limits());
    if (!evidence_.next) result.fields["pod"] = nullptr;
    result.fields["observed"] = nullptr;
    if (evidence_.seen) add_observation(seen_, result);
    for (const Symptom& symptom : symptoms_) result.findings.push_back(finding_of(symptom));
    const bool is_unknown = result.result() == report::Result::kNotChecked;
    result.fields.update(
        {{"verdict", verdict_ != Kind::kNote ? kKindCodes.at(std::to_underlying(verdict_))
                     : is_unknown            ? "unknown"
                                             : "fine"},
         {"summary", summary()},
         {"condition", code_of(assessment_.condition)},
         {"suggestion", report::suggestion_json(assessment_)}});
    add_fixes(evidence_, assessment_, remedies(), result);
    return result;
  }

  Evidence evidence_;
  Observation seen_;  ///< Every field is unknown if doctor has only a log.
  advice::ShmState& state_;
  std::vector<Symptom> symptoms_;  ///< The symptoms from the log come first.
  Kind verdict_ = Kind::kNote;
  advice::Assessment assessment_;
};

}  // namespace

report::Report diagnose(Evidence evidence) { return Diagnosis(std::move(evidence)).make(); }

}  // namespace shm_injector::doctor
