#include "support/input.h"

#include <catch2/catch_test_macros.hpp>

namespace shm_injector {
namespace {

TEST_CASE("a file's name keeps its letters, and loses what could steer a terminal") {
  for (const std::string name :
       {"训练/任务 1.yaml", "donne\u0301es.yaml", "🚀.yaml", "it's.yaml"}) {
    CHECK(printable_path(name) == name);
  }
  CHECK(printable_path("a\nb\x1b[2J") == R"(a\nb\u{1b}[2J)");
  CHECK(printable_path("\u009b\u2028") == R"(\u{9b}\u{2028})");
  CHECK(printable_path("caf\xe9 训") == R"(caf\x{e9} 训)");
}

}  // namespace
}  // namespace shm_injector
