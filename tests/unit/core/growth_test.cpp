#include "core/growth.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "shm_injector/sizing.h"

namespace shm_injector {

TEST_CASE("growth: usage is what is not free, and impossible figures give none") {
  CHECK(Usage::of(100, 21).value().percent() == 79);
  CHECK(Usage::of(kGi, kGi).value().used_text() == "0Mi");
  CHECK(Usage::of(kGi, kGi - 1).value().used_text() == "1Mi");
  CHECK_FALSE(Usage::of(100, std::nullopt));
  CHECK_FALSE(Usage::of(0, 0));
  CHECK_FALSE(Usage::of(100, 101));
  CHECK_FALSE(Usage::of(100, -1));
  CHECK_FALSE(Usage::of(INT64_MAX, 0));
}

TEST_CASE("growth: a size doubles as far as its bounds allow") {
  CHECK(suggest_growth(2 * kGi, {}).size == 4 * kGi);
  CHECK(suggest_growth(64 * kMi, {}, 4 * kGi).size == 4 * kGi);
  CHECK(suggest_growth(512 * kMi, {.memory_limit = kGi}).size == 921 * kMi);
  CHECK(suggest_growth(2 * kGi, {.maximum = 3 * kGi}).size == 3 * kGi);
  CHECK(suggest_growth(2 * kGi, {.maximum = 3 * kGi}).first_steps().empty());
}

TEST_CASE("growth: a bound that leaves too little has to rise first") {
  CHECK(suggest_growth(3 * kGi, {.memory_limit = 4 * kGi}).first_steps() ==
        "The memory limit must grow first, to 7Gi or more. ");
  CHECK(suggest_growth(2 * kGi, {16 * kGi, 2 * kGi}).first_steps() ==
        "The admin of shm-injector must first raise size.max to 4Gi. ");
}

TEST_CASE("growth: no suggestion passes a bound without saying so") {
  const Bytes size = GENERATE(1, 4 * kKi, 64 * kMi, 100'000'000, 921 * kMi, kGi, 500 * kGi);
  const Bytes limit = GENERATE(1, 128 * kMi, kGi, 1288490189, 600 * kGi, INT64_MAX);
  const Bytes maximum = GENERATE(kMi, 1'500'000'000, 1024 * kGi);
  const Growth growth = suggest_growth(size, {limit, maximum});
  CHECK(growth.size >= size + (size / 2));
  CHECK(growth.size == whole_mebibytes(growth.size));
  CHECK(growth.size <= size_ceiling(growth.needed.memory_limit.value_or(limit)));
  CHECK(growth.size <= growth.needed.maximum.value_or(maximum));
}

}  // namespace shm_injector
