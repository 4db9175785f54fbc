#include "cluster/kubectl.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/subprocess.h"

namespace shm_injector {
namespace {

ProcessResult run_script(const std::string& script) {
  return run_process({"sh", "-c", script}, ErrorStream::kCaptured);
}

TEST_CASE("a word reaches a program as it is, directly or through a shell") {
  const std::string word =
      GENERATE("plain", "", "two words", "$HOME `id` *", "it's", "a;b|c", "\"\\\n", "~", "#");
  CHECK(run_process({"printf", "[%s]", word}, ErrorStream::kCaptured).output == "[" + word + "]");
  CHECK(run_script("printf '[%s]' " + shell_word(word)).output == "[" + word + "]");
}

TEST_CASE("both streams are read whole, though each is larger than a pipe") {
  const auto result = run_script("head -c 300000 /dev/zero >&2; head -c 500000 /dev/zero; exit 3");
  CHECK(result.errors.size() == 300000);
  CHECK(result.output.size() == 500000);
  CHECK(result.status == 3);
}

TEST_CASE("a signal shows in the status") { CHECK(run_script("kill -KILL $$").status == 137); }

TEST_CASE("a missing program is named") {
  CHECK_THROWS_WITH(run_process({"no-such-program"}, ErrorStream::kShown),
                    Catch::Matchers::StartsWith("cannot run no-such-program: "));
}

TEST_CASE("a suggested command reaches the cluster that we did") {
  CHECK(Kubectl{}.shell_prefix() == "kubectl");
  CHECK(Kubectl{.context = "lab a", .kubeconfig = "k.yaml"}.shell_prefix("oc") ==
        "oc --kubeconfig=k.yaml '--context=lab a'");
}

TEST_CASE("a name cannot leave its place in a URL") {
  CHECK(url_escape("team-a_1") == "team-a_1");
  CHECK(url_escape("../a?b=c&\xc3\xa9") == "%2E%2E%2Fa%3Fb%3Dc%26%C3%A9");
}

}  // namespace
}  // namespace shm_injector
