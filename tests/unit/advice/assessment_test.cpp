#include "advice/assessment.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "shm_injector/sizing.h"

namespace shm_injector::advice {
namespace {

ShmState full(Bytes size, std::optional<Bytes> limit) {
  return {
      .is_memory_volume = true, .size = size, .used = size, .left_over = 0, .memory_limit = limit};
}

/// "size", or "size under limit" if the limit has to change.
std::string figures(const ShmState& state, const NextPod& next = {}) {
  const Assessment assessment = assess(state, next);
  return format_quantity(assessment.size) +
         (assessment.memory_limit ? " under " + format_quantity(*assessment.memory_limit) : "");
}

std::string advice_for(const ShmState& state, const NextPod& next = {}) {
  const Assessment assessment = assess(state, next);
  return describe(state, assessment.condition) + ' ' + assessment.paragraph();
}

}  // namespace

TEST_CASE("a size that goes past half of the limit raises the limit by as much") {
  CHECK(figures(full(512 * kMi, kGi)) == "1Gi under 1536Mi");
  CHECK(figures(full(128 * kMi, 256 * kMi)) == "256Mi under 384Mi");
  CHECK(figures(full(921 * kMi, kGi)) == "1842Mi under 2354Mi");
  CHECK(figures(full(kGi, 8 * kGi)) == "2Gi");
  CHECK(figures(full(2 * kGi, std::nullopt)) == "4Gi");
  CHECK(figures(full(64 * kMi, 8 * kGi), {.usual_size = 6 * kGi}) == "6Gi");
}

TEST_CASE("the processes' own memory counts where it is seen at work") {
  ShmState state = full(512 * kMi, kGi);
  state.process_memory = 200 * kMi;
  CHECK(figures(state) == "1Gi under 1274Mi");
  state.left_over = 500 * kMi;
  CHECK(figures(state) == "1Gi under 1536Mi");
  state.left_over = 0;
  state.process_memory = kMi;
  CHECK(figures(state) == "1Gi under 1536Mi");
  state = full(kGi, 8 * kGi);
  state.process_memory = 6 * kGi;
  CHECK(figures(state) == "2Gi under 9728Mi");
  state.history.was_oom_killed = true;
  CHECK(figures(state) == "2Gi under 10Gi");
}

TEST_CASE("a LimitRange bounds the advice, and is named") {
  const auto under = [](Bytes most) { return NextPod{.cap = LimitRangeMax{"team", most}}; };
  CHECK(figures(full(512 * kMi, kGi), under(1280 * kMi)) == "768Mi under 1280Mi");
  CHECK(advice_for(full(512 * kMi, kGi), under(1280 * kMi))
            .contains("LimitRange team allows no more"));
  CHECK(advice_for(full(300 * kMi, kGi), under(kGi)).contains("limit than LimitRange team allows"));
  CHECK(advice_for(full(512 * kMi, kGi), under(kGi)).contains("raise its maximum to 1536Mi"));
  CHECK_FALSE(advice_for(full(512 * kMi, kGi), under(2 * kGi)).contains("LimitRange"));

  const auto next =
      next_pod_under(kGi, {}, {{"a", {{"each", 2 * kGi}, {"pods", {}, kGi, true}}}}, "a");
  CHECK(advice_for(full(512 * kMi, kGi), next)
            .contains("LimitRange pods allows a memory limit of 1Gi at most"));
  const NextPod beside_others{.cap = LimitRangeMax{"pods", kGi, 256 * kMi}};
  CHECK(advice_for(full(512 * kMi, kGi), beside_others).contains("raise its maximum to 1792Mi"));
  CHECK(advice_for(full(512 * kMi, kGi), next).contains("the request in proportion"));
}

TEST_CASE("after a resize in place, the template gets the limit that the size needs") {
  CHECK(figures(full(256 * kMi, 4 * kGi), {.usual_size = 2 * kGi, .template_limit = 512 * kMi}) ==
        "2Gi under 4Gi");
  CHECK(figures(full(256 * kMi, 4 * kGi), {.usual_size = 2 * kGi, .template_limit = 0}) ==
        "2Gi under 4Gi");
  CHECK(figures(full(kGi, 2 * kGi), {.template_limit = 8 * kGi}) == "2Gi");
}

TEST_CASE("files that are left over in a loop are no size problem") {
  ShmState state = full(256 * kMi, 512 * kMi);
  state.history = {.has_restarted = true, .keeps_restarting = true, .was_oom_killed = true};
  state.ran_out = true;
  state.left_over = 180 * kMi;
  CHECK(assess(state).condition == Condition::kLeftovers);
  CHECK(advice_for(state).contains("180Mi, 35% of the 512Mi memory limit"));
  CHECK(advice_for(state).contains("rm -rf"));
  ShmState shared = state;
  shared.is_shared = true;
  CHECK_FALSE(advice_for(shared).contains("rm -rf"));
  shared.history.was_oom_killed = false;
  CHECK(assess(shared).condition == Condition::kNearlyFull);
  CHECK(advice_for(state, {.is_job = true}).contains("restartPolicy: Never"));
  CHECK_FALSE(advice_for(state).contains("shm-injector.io/size"));

  state.used = state.left_over = std::nullopt;
  CHECK(assess(state).condition == Condition::kOomLoop);
  CHECK(advice_for(state).contains("up to 256Mi, 50% of the 512Mi"));

  state.history.was_oom_killed = false;
  const auto steps = assess(state).steps;
  CHECK((steps.front().remedy == kRecreatePod && steps.back().remedy == kEnlarge));
}

TEST_CASE("an OOM loop is not blamed on a volume that is too small to matter") {
  const ShmState state{.is_memory_volume = true,
                       .size = 64 * kMi,
                       .memory_limit = 64 * kGi,
                       .history = {.keeps_restarting = true, .was_oom_killed = true}};
  CHECK(assess(state).condition == Condition::kOomKilled);
  CHECK(assess(state).memory_limit == 80 * kGi);
}

TEST_CASE("an OOM kill after a resize in place is judged by the limit that a new pod would have") {
  ShmState state{.is_memory_volume = true,
                 .size = 512 * kMi,
                 .memory_limit = kGi,
                 .history = {.was_oom_killed = true}};
  CHECK(advice_for(state, {.template_limit = 8 * kGi})
            .contains("gets the memory limit of 8Gi again"));
  state.history.keeps_restarting = true;
  const NextPod lower{.template_limit = 600 * kMi};
  CHECK(assess(state, lower).steps.at(0).text.starts_with("First set the memory limit to 1Gi"));
}

TEST_CASE("an OOM kill beside a memory volume is never fine") {
  ShmState state = full(921 * kMi, kGi);
  state.used = GENERATE(std::optional<Bytes>(), 0, 900 * kMi);
  state.history = {.keeps_restarting = GENERATE(false, true), .was_oom_killed = true};
  const Assessment assessment = assess(state);
  CHECK(assessment.condition != Condition::kFine);
  CHECK(assessment.memory_limit >= kGi + 921 * kMi);
}

TEST_CASE("no advice passes a bound without saying so, or takes memory from the processes") {
  const Bytes size = GENERATE(Bytes{1}, 64 * kMi, 100'000'000, 921 * kMi, 500 * kGi);
  const Bytes limit = GENERATE(Bytes{1}, 128 * kMi, 1288490189, 600 * kGi, INT64_MAX);
  const Bytes maximum = GENERATE(kMi, 1430 * kMi, 1024 * kGi);
  const Bytes cap = GENERATE(2 * kGi, 700 * kGi);
  CAPTURE(size, limit, maximum, cap);
  const Assessment result =
      assess(full(size, limit), {.size_max = maximum, .cap = LimitRangeMax{"a", cap}});
  const Bytes new_limit = result.memory_limit.value_or(limit);
  CHECK(result.size >= size + (size / 4));
  CHECK(result.size == whole_mebibytes(result.size));
  CHECK(result.size <= size_ceiling(new_limit));
  CHECK(new_limit - result.size >= limit / 2);
  CHECK(result.size <= result.size_max.value_or(maximum));
  CHECK(result.memory_limit <= result.limit_range_max.value_or(cap));
}

}  // namespace shm_injector::advice
