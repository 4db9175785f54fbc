#include "net/http/eviction.h"

#include <catch2/catch_test_macros.hpp>
#include <vector>

namespace shm_injector {
namespace {

using namespace std::chrono_literals;

constexpr Activity kWorking{.elapsed = 5s};
constexpr Activity kMidRequest{.is_waiting = true, .has_served = true, .elapsed = 5ms};
constexpr Activity kStalled{.is_waiting = true, .has_served = true, .elapsed = 2s};
constexpr Activity kParked{.is_waiting = true, .is_idle = true, .has_served = true, .elapsed = 80s};
constexpr Activity kFavoured{
    .is_waiting = true, .is_idle = true, .has_served = true, .is_favoured = true, .elapsed = 89s};
constexpr Activity kJustOpened{.is_waiting = true, .elapsed = 5ms};
constexpr Activity kUnused{.is_waiting = true, .is_idle = true, .elapsed = 1s};

TEST_CASE("connections give way in order, and busy ones never do") {
  std::vector<Activity> open(20, kMidRequest);
  open.insert(open.end(), {kWorking, kJustOpened, kFavoured, kParked, kStalled, kUnused});
  for (int i = 0; i < 5; ++i) {
    CHECK(choose_to_evict(open) == open.size() - 1);
    open.pop_back();
  }
  CHECK_FALSE(choose_to_evict(open));
  CHECK_FALSE(choose_to_evict({}));
}

TEST_CASE("a flood of new connections evicts its own oldest, and not a parked one") {
  std::vector<Activity> open(20, kJustOpened);
  open[3] = kParked;
  open[7].elapsed += 1ms;
  CHECK(choose_to_evict(open) == 7U);
}

}  // namespace
}  // namespace shm_injector
