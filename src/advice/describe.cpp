#include <algorithm>
#include <format>
#include <utility>

#include "advice/assessment.h"

namespace shm_injector::advice {
namespace {

/// Returns text such as "256Mi, 50% of the 512Mi memory limit".
std::string against_limit(Bytes bytes, std::optional<Bytes> limit) {
  const Bytes mebibytes = (bytes / kMi) + (bytes % kMi > 0 ? 1 : 0);
  auto amount = mebibytes % kKi == 0 && mebibytes > 0 ? std::format("{}Gi", mebibytes / kKi)
                                                      : std::format("{}Mi", mebibytes);
  if (!limit) return amount;
  const Bytes percent = std::min<Bytes>(mebibytes * 100 / std::max<Bytes>(*limit / kMi, 1), 100);
  return std::format("{}, {}% of the {} memory limit", amount, percent, describe_size(*limit));
}

std::string capacity_of(const ShmState& state) {
  return state.size ? "up to " + against_limit(*state.size, state.memory_limit)
                    : "any amount of memory";
}

std::string describe_oom_kill(const ShmState& state) {
  if (!state.history.was_oom_killed) {
    return std::format(
        "The OOM killer seems to have ended container \"{}\", which shares /dev/shm. What it "
        "writes there counts against its own memory limit.",
        state.killed_sibling);
  }
  const std::string& time = state.history.killed_at;
  const auto kill =
      time.empty() ? "seems to have ended a process here" : "ended a process here at " + time;
  const auto now =
      state.used ? std::format(" (it holds {} now)", Usage{*state.used}.used_text()) : "";
  return std::format(
      "The OOM killer {}. Files in /dev/shm count as memory, and can take {}. "
      "How much they took then is not known{}, and the log may be empty, since on cgroup v2 the "
      "whole container is killed at once. To find out, run \"shm-injector top --exec\" while the "
      "job runs.",
      kill, capacity_of(state), now);
}

}  // namespace

std::string describe(const ShmState& state, Condition condition) {
  using enum Condition;
  const auto size = describe_size(state.size.value_or(0));
  switch (condition) {
    case kCannotStart:
      return std::format(
          "The container runs out of memory before it starts. The files in /dev/shm outlast a "
          "restart, and can take {}.",
          capacity_of(state));
    case kLeftovers:
      return std::format(
          "The container seems to keep restarting, and files from before its last start are still "
          "in /dev/shm. They take {}{}. A larger /dev/shm would only hold more of them.",
          state.left_over ? "" : "up to ",
          against_limit(state.left_over.value_or(state.used.value_or(0)), state.memory_limit));
    case kOomLoop:
      return std::format(
          "The container keeps being killed, as it is when memory runs out. Files that earlier "
          "runs left in /dev/shm "
          "outlast a restart, and can take {}. What is there cannot be seen while the container is "
          "down; to find out, have it print \"df -h /dev/shm\" as it starts.",
          capacity_of(state));
    case kNearlyFull: {
      const Usage usage{*state.used, *state.size};
      return std::format("/dev/shm is {}% full: {} of {}.", usage.percent(), usage.used_text(),
                         size);
    }
    case kRanOut: return "The log shows that /dev/shm may have run out of space.";
    case kBelowArguments:
      return std::format("The container's argument {} puts {} into /dev/shm, which gets only {}.",
                         state.need.option, describe_size(state.need.size), size);
    case kOomKilled: return describe_oom_kill(state);
    case kSmall:
      return std::format(
          "/dev/shm is {}. One batch of 256 images can take 147Mi, and each DataLoader worker "
          "keeps two ready.",
          size);
    case kCrashLoop:
      return std::format(
          "The container keeps dying, and has a memory volume at /dev/shm. Files that earlier runs "
          "left there outlast a restart, and can take {}.",
          capacity_of(state));
    case kFine: return "";
  }
  std::unreachable();
}

}  // namespace shm_injector::advice
