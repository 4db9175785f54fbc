#include "net/http/body_budget.h"

#include <catch2/catch_test_macros.hpp>

namespace shm_injector {
namespace {

using namespace std::chrono_literals;
using Body = BodyBudget::Body;

constexpr BodyBudget::Time kFirstByte{};

TEST_CASE("a body is charged for what has arrived, until it goes") {
  BodyBudget budget(4);
  const Body declared(budget, 4);
  for (int i = 0; i < 2; ++i) {
    Body whole(budget, 4);
    CHECK((whole.append("ab") && whole.append("cd")));
    CHECK(whole.text() == "abcd");
  }
}

TEST_CASE("when the budget runs out, one body gives way") {
  BodyBudget budget(6);
  Body older(budget, 5);
  Body newer(budget, 5);
  REQUIRE((older.append("abc", kFirstByte) && newer.append("123", kFirstByte)));

  SECTION("the newer, if it asks") {
    CHECK_FALSE(newer.append("45", kFirstByte));
    CHECK(older.append("de", kFirstByte));
  }
  SECTION("the newer, if the older asks") {
    CHECK(older.append("de", kFirstByte));
    CHECK_FALSE(newer.append("4", kFirstByte));
  }
  SECTION("the older, if it has stalled") {
    CHECK(newer.append("45", kFirstByte + 1s));
    CHECK_FALSE(older.append("d", kFirstByte + 1s));
  }
}

TEST_CASE("a trickle counts as a stall, and a whole body is never dropped") {
  BodyBudget budget(4);
  Body trickling(budget, 4);
  Body whole(budget, 4);
  Body late(budget, 1);
  REQUIRE((trickling.append("a", kFirstByte) && trickling.append("b", kFirstByte + 1s)));
  CHECK(whole.append("1234", kFirstByte + 1s));
  CHECK_FALSE(late.append("x", kFirstByte + 9s));
  CHECK(whole.text() == "1234");
}

}  // namespace
}  // namespace shm_injector
