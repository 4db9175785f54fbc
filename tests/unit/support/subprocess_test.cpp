#include "support/subprocess.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <future>

namespace shm_injector {
namespace {

using Ending = ProcessResult::Ending;

ProcessResult run_script(const std::string& script, const ProcessOptions& options = {}) {
  return run_process({"sh", "-c", script}, ErrorStream::kCaptured, options);
}

TEST_CASE("both streams are read whole, though each is larger than a pipe") {
  const auto result = run_script("head -c 300000 /dev/zero >&2; head -c 500000 /dev/zero; exit 3");
  CHECK(result.errors.size() == 300000);
  CHECK(result.output.size() == 500000);
  CHECK(result.status == 3);
}

TEST_CASE("a signal shows in the status") { CHECK(run_script("kill -TERM $$").status == 143); }

TEST_CASE("a missing program is named") {
  CHECK_THROWS_WITH(run_process({"no-such-program"}, ErrorStream::kShown),
                    Catch::Matchers::StartsWith("cannot run no-such-program: "));
}

TEST_CASE("a program gets its input whether it is large, empty or never read") {
  const std::string large(3'000'000, 'x');
  CHECK(run_script("cat", {.input = large}).output == large);
  CHECK(run_script("wc -c", {.input = ""}).output == "0\n");
  CHECK(run_script("true", {.input = large}).status == 0);
}

TEST_CASE("a program is stopped at its deadline, even if it has closed its streams") {
  const ProcessOptions options{.timeout = std::chrono::milliseconds(50)};
  CHECK(run_script("exec >&- 2>&-; trap '' TERM; sleep 600", options).end == Ending::kTimedOut);
}

TEST_CASE("a deadline may be too long for 32 bits of milliseconds") {
  CHECK(run_script("echo a", {.timeout = std::chrono::hours(1000)}).output == "a\n");
}

TEST_CASE("a program is stopped once either stream passes the limit") {
  const ProcessOptions options{.max_output_bytes = 1000};
  CHECK(run_script("head -c 1000 /dev/zero", options).end == Ending::kExited);
  CHECK(run_script("yes", options).end == Ending::kTooMuchOutput);
  CHECK(run_script("yes >&2", options).end == Ending::kTooMuchOutput);
}

TEST_CASE("what a finished program left running is neither waited for nor killed") {
  const auto result = run_script("sleep 600 & echo $!");
  CHECK(result.status == 0);
  CHECK(kill(std::stoi(result.output), SIGKILL) == 0);
}

TEST_CASE("programs run from several threads keep their streams apart") {
  std::vector<std::future<ProcessResult>> calls(32);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    calls[i] = std::async(std::launch::async,
                          [i] { return run_script("cat", {.input = std::to_string(i)}); });
  }
  for (std::size_t i = 0; i < calls.size(); ++i) CHECK(calls[i].get().output == std::to_string(i));
}

}  // namespace
}  // namespace shm_injector
