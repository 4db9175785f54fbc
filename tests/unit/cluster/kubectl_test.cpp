#include "cluster/kubectl.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cluster/api_client.h"
#include "support/subprocess.h"

namespace shm_injector {
namespace {

TEST_CASE("a word reaches a program as it is, directly or through a shell") {
  const std::string word =
      GENERATE("plain", "", "two words", "$HOME `id` *", "it's", "a;b|c", "\"\\\n", "~", "#");
  CHECK(run_process({"printf", "[%s]", word}, ErrorStream::kCaptured).output == "[" + word + "]");
  CHECK(run_process({"sh", "-c", "printf '[%s]' " + shell_word(word)}, ErrorStream::kCaptured)
            .output == "[" + word + "]");
}

TEST_CASE("a suggested command reaches the cluster that we did") {
  CHECK(Kubectl{}.shell_prefix() == "kubectl");
  CHECK(Kubectl{.context = "lab a", .kubeconfig = "k.yaml"}.shell_prefix("oc") ==
        "oc --kubeconfig=k.yaml '--context=lab a'");
}

TEST_CASE("a name cannot leave its place in a URL") {
  CHECK(cluster::url_escape("team-a_1") == "team-a_1");
  CHECK(cluster::url_escape("../a?b=c&\xc3\xa9") == "%2E%2E%2Fa%3Fb%3Dc%26%C3%A9");
}

}  // namespace
}  // namespace shm_injector
