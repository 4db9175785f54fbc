#include "advice/assessment.h"

#include <algorithm>
#include <utility>

#include "advice/steps.h"
#include "shm_injector/sizing.h"

namespace shm_injector::advice {
namespace {

/// A size far above any machine's memory, but low enough that no sum here overflows.
constexpr Bytes kLargestFigure = Bytes{1} << 55;

/// Processes that use less memory than this are taken for an idle shell, and not for the job.
constexpr Bytes kIdleProcesses = 32 * kMi;

Bytes clamped(std::optional<Bytes> value) {
  return std::clamp<Bytes>(value.value_or(0), 0, kLargestFigure);
}

Bytes round_up(Bytes size, Bytes unit = kMi) { return (size + unit - 1) / unit * unit; }

Bytes a_quarter_more(Bytes size) { return size + (size / 4); }

/// Whether the files from earlier runs are large enough to matter. If their share is unknown, all
/// the files count.
bool holds_leftovers(const ShmState& state) {
  const Bytes old = clamped(state.left_over ? state.left_over : state.used);
  return old > 0 && (old >= clamped(state.size) / 2 ||
                     (state.memory_limit && old >= *state.memory_limit / 10));
}

std::optional<Condition> find_loop(const ShmState& state) {
  const cluster::History& history = state.history;
  if (!state.is_memory_volume || !history.keeps_restarting) return std::nullopt;
  const auto limit = state.memory_limit;
  if (history.starved_at_start && limit && state.size > size_ceiling(*limit)) {
    return Condition::kCannotStart;
  }
  // Another container's files look like leftovers too, and they may really need more room.
  const bool may_be_to_blame = history.was_oom_killed || !state.is_shared;
  if (may_be_to_blame && holds_leftovers(state)) return Condition::kLeftovers;
  const bool could_matter = !limit || state.size >= *limit / 10;
  if (history.was_oom_killed && !state.used && could_matter) return Condition::kOomLoop;
  return std::nullopt;
}

class Planner {
 public:
  Planner(const ShmState& state, const NextPod& next, Condition condition)
      : state_(state),
        next_(next),
        size_(clamped(state.size)),
        limit_(state.memory_limit
                   ? std::max(clamped(state.memory_limit), clamped(next.template_limit))
                   : 0),
        result_{.condition = condition} {}

  Assessment enlarge() && {
    // A smaller increase is not worth a new pod, so any bound below this size has to be raised.
    const Bytes worthwhile =
        round_up(std::max(a_quarter_more(size_), clamped(state_.need.size) + 1));
    Bytes size = wanted_size(worthwhile);
    const auto lower_to = [&](Bytes most) {
      if (whole_mebibytes(most) < worthwhile || most >= size) return false;
      size = whole_mebibytes(most);
      return true;
    };
    if (next_.size_max) lower_to(*next_.size_max);
    if (limit_ > 0 && next_.cap && limit_for(size) > std::max(next_.cap->most, limit_)) {
      result_.is_capped =
          lower_to(std::max(size_within(next_.cap->most), size_within_current_limit()));
    }
    return grant(size);
  }

  Assessment grant_request() && { return grant(whole_mebibytes(clamped(next_.requested_size))); }

  /// Raises the memory limit so that the processes keep all of today's limit beside a full volume,
  /// even if the volume grows to half of the new limit.
  Assessment add_memory(Cure cure) && {
    result_.cure = cure;
    if (limit_ == 0 || (cure == Cure::kMoreMemory && !state_.history.was_oom_killed))
      return result_;
    const Bytes died_at = clamped(state_.memory_limit);
    Bytes wanted = round_up(died_at + std::clamp(2 * size_, died_at / 4, died_at));
    if (const auto& cap = next_.cap;
        cap && cap->most < wanted && cap->most >= a_quarter_more(died_at)) {
      wanted = whole_mebibytes(cap->most);
      result_.is_capped = true;
    }
    ask_for_limit(wanted);
    return result_;
  }

 private:
  Assessment grant(Bytes size) {
    result_.cure = Cure::kMoreShm;
    result_.size = size;
    if (next_.size_max && size > *next_.size_max) result_.size_max = size;
    if (limit_ > 0) ask_for_limit(limit_for(size));
    return result_;
  }

  [[nodiscard]] Bytes wanted_size(Bytes worthwhile) const {
    // A size that was asked for and never granted has not proved too small.
    const Bytes requested = whole_mebibytes(clamped(next_.requested_size));
    if (requested >= worthwhile) return requested;
    // The size that a message or an argument names is seldom all that the program keeps there.
    const Bytes with_margin = a_quarter_more(clamped(state_.need.size));
    const Bytes doubled = result_.condition == Condition::kBelowArguments
                              ? 0
                              : round_up(2 * std::max(size_, kRuntimeDefaultSize));
    return std::max({whole_mebibytes(clamped(next_.usual_size)), worthwhile, doubled,
                     round_up(with_margin, with_margin > kGi ? kGi : kMi)});
  }

  /// The processes' measured memory shows what the job needs only while they are filling /dev/shm.
  [[nodiscard]] bool job_is_measured() const {
    return result_.condition == Condition::kNearlyFull && !holds_files_of_earlier_run() &&
           state_.process_memory >= kIdleProcesses;
  }

  [[nodiscard]] bool holds_files_of_earlier_run() const {
    return state_.left_over && holds_leftovers(state_);
  }

  [[nodiscard]] Bytes measured_memory_with_margin() const {
    return round_up(a_quarter_more(clamped(state_.process_memory)));
  }

  /// The memory that must be left for the processes beside a larger volume.
  [[nodiscard]] Bytes room_for_processes() const {
    if (state_.history.was_oom_killed) return limit_;
    if (job_is_measured()) return measured_memory_with_margin();
    // A pod with the runtime's default size keeps half of its limit, as it would with the webhook.
    const Bytes today = size_ > kRuntimeDefaultSize ? limit_ - size_ : 0;
    return std::max({measured_memory_with_margin(), today, limit_ / 2});
  }

  /// The largest size that needs no higher memory limit. Without an OOM kill or a measurement of
  /// the job, that is the size that the webhook would give anyway.
  [[nodiscard]] Bytes size_within_current_limit() const {
    if (state_.history.was_oom_killed || job_is_measured()) return size_within(limit_);
    return std::min({std::max(limit_ / 2, next_.usual_size), limit_ - measured_memory_with_margin(),
                     size_ceiling(limit_)});
  }

  [[nodiscard]] Bytes size_within(Bytes limit) const {
    return std::min(whole_mebibytes(limit) - room_for_processes(), size_ceiling(limit));
  }

  [[nodiscard]] Bytes limit_for(Bytes size) const {
    if (size <= size_within_current_limit()) return limit_;
    return std::max({limit_, limit_with_room_for(size), round_up(size + room_for_processes())});
  }

  void ask_for_limit(Bytes limit) {
    if (limit > next_.template_limit.value_or(limit_)) result_.memory_limit = limit;
    if (result_.memory_limit && next_.cap && limit > next_.cap->most)
      result_.limit_range_max = limit;
  }

  const ShmState& state_;
  const NextPod& next_;
  Bytes size_;   ///< Zero if it is unknown.
  Bytes limit_;  ///< Zero if there is none.
  Assessment result_;
};

Assessment plan(const ShmState& state, const NextPod& next, Condition condition) {
  using enum Condition;
  Planner planner(state, next, condition);
  switch (condition) {
    case kCannotStart: return {condition, Cure::kEmptyVolume};
    case kLeftovers:
    case kOomLoop: return std::move(planner).add_memory(Cure::kEmptyVolume);
    case kOomKilled: return std::move(planner).add_memory(Cure::kMoreMemory);
    case kCrashLoop:
    case kFine: return {condition};
    default: return std::move(planner).enlarge();
  }
}

}  // namespace

std::string_view code_of(Condition condition) {
  switch (condition) {
    case Condition::kCannotStart: return "volume-full";
    case Condition::kLeftovers: return "leftover-loop";
    case Condition::kOomLoop: return "oom-loop";
    case Condition::kNearlyFull: return "nearly-full";
    case Condition::kRanOut: return "ran-out";
    case Condition::kBelowArguments: return "below-arguments";
    case Condition::kOomKilled: return "oom-killed";
    case Condition::kSmall: return "small";
    case Condition::kCrashLoop: return "crash-loop";
    case Condition::kFine: return "fine";
  }
  std::unreachable();
}

Condition condition_of(const ShmState& state, int nearly_full_percent) {
  using enum Condition;
  if (const auto loop = find_loop(state)) return *loop;
  const Bytes size = clamped(state.size);
  if (size > 0 && Usage{clamped(state.used), size}.percent() >= nearly_full_percent) {
    return kNearlyFull;
  }
  if (state.ran_out) return kRanOut;
  if (size > 0 && !state.need.option.empty() && state.need.size > size) return kBelowArguments;
  if (state.is_memory_volume && (state.history.was_oom_killed || !state.killed_sibling.empty()))
    return kOomKilled;
  if (size > 0 && size <= kRuntimeDefaultSize) return kSmall;
  return state.is_memory_volume && state.history.keeps_restarting ? kCrashLoop : kFine;
}

Assessment assess(const ShmState& state, const NextPod& next, int nearly_full_percent) {
  Assessment assessment = plan(state, next, condition_of(state, nearly_full_percent));
  assessment.steps = steps_for(state, assessment, next);
  return assessment;
}

Assessment assess_request(const ShmState& state, const NextPod& next) {
  Assessment assessment = Planner(state, next, Condition::kFine).grant_request();
  assessment.steps = steps_for(state, assessment, next);
  return assessment;
}

}  // namespace shm_injector::advice
