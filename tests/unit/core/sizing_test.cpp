#include "shm_injector/sizing.h"

#include <catch2/matchers/catch_matchers_string.hpp>

#include "unit/objects.h"

using namespace shm_injector;
using namespace shm_injector::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

Result asking(const std::string& annotation, const std::string& limit = "8Gi",
              const Rules& rules = {}) {
  return create(pod(limit).annotated(keys::kSize, annotation), rules);
}

}  // namespace

TEST_CASE("the size follows the limit") {
  CHECK(create(pod("8Gi")).size() == "4Gi");
  CHECK(create(pod("1288490188800m")).size() == "614Mi");
  CHECK(create(pod("12G", requesting("memory", "8G"))).size() == "5722Mi");
  CHECK(create(pod("8Gi", requesting("nvidia.com/gpu", 8))).size() == "4Gi");
  CHECK(create(pod("8Ei")).size() == "4398046511103Mi");
}

TEST_CASE("a new volume that would gain nothing is not added") {
  CHECK(create(pod("128Mi")).size() == "no patch");
  CHECK(create(pod("129Mi")).reason() == "too-small");
  CHECK(create(pod("130Mi")).size() == "65Mi");
  CHECK(asking("32Mi", "128Mi").size() == "32Mi");
  CHECK(asking("32Mi", "1Mi").size() == "no patch");
}

TEST_CASE("the limit is the smaller of the container's and the pod's, and zero is none") {
  const json pod_level = {{"resources", {{"limits", {{"memory", "6Gi"}}}}}};
  CHECK(create(pod("").with_spec(pod_level)).decision.sentence ==
        "50% of the 6Gi memory limit of the pod");
  CHECK(create(pod("8Gi").with_spec(pod_level)).size() == "3Gi");
  CHECK(create(pod("2Gi").with_spec(pod_level)).size() == "1Gi");
  CHECK(create(pod("0")).size() == "2Gi");
}

TEST_CASE("with no limit, the largest of the fallback, the accelerators and the request") {
  const json four = requesting("nvidia.com/gpu", 4);
  CHECK(create(pod("")).size() == "2Gi");
  CHECK(create(pod("", four)).size() == "32Gi");
  CHECK(create(pod("", merged(four, requesting("nvidia.com/gpu.shared", "2")))).size() == "32Gi");
  CHECK(create(pod("", merged(four, requesting("memory", "100Gi")))).size() == "50Gi");
  CHECK(create(pod("", requesting("memory", "1Gi"))).size() == "2Gi");
  CHECK(create(pod("", requesting("nvidia.com/gpu", "1E"))).size() == "8796093022207Mi");
}

TEST_CASE("the minimum raises a derived size, the maximum lowers any, and the ceiling wins") {
  const Rules bounded{.size = {.min = 2 * kGi, .max = 6 * kGi}};
  CHECK(create(pod("3Gi"), bounded).size() == "2Gi");
  CHECK(create(pod("1Gi"), bounded).size() == "988Mi");
  CHECK(create(pod("64Gi"), bounded).size() == "6Gi");
  CHECK(create(pod("64Gi"), bounded).warnings().empty());
  CHECK(asking("1Gi", "8Gi", bounded).size() == "1Gi");
  CHECK(asking("7Gi", "8Gi", bounded).size() == "6Gi");
  CHECK_THAT(asking("7Gi", "8Gi", bounded).warnings(), ContainsSubstring("the configured maximum"));
  CHECK(create(pod("64Gi"), {.size = {.percent = Percent(100)}}).size() == "65248Mi");
}

TEST_CASE("the annotation takes quantities, percentages and what people type from Docker") {
  const StringMap rows = {
      {"8Gi", "8Gi"},
      {"8g", "8Gi"},
      {"8gb", "8Gi"},
      {"8GB", "8Gi"},
      {"8GiB", "8Gi"},
      {"8 Gi", "8Gi"},
      {"8gi", "8Gi"},
      {" 8Gi\n", "8Gi"},
      {"512m", "512Mi"},
      {"1.5g", "1536Mi"},
      {"8G", "7629Mi"},
      {"100M", "95Mi"},
      {"2e9", "1907Mi"},
      {"1048576", "1Mi"},
      {"75%", "48Gi"},
      {"12.5 %", "8Gi"},
      {"1288490188800m", "1228Mi"},
  };
  for (const auto& [annotation, size] : rows) {
    CAPTURE(annotation);
    CHECK(asking(annotation, "64Gi").size() == size);
    CHECK(asking(annotation, "64Gi").warnings().empty());
  }
  CHECK(asking("75%").size() == "6Gi");
}

TEST_CASE("an annotation over the ceiling is lowered, with a warning") {
  CHECK(asking("16Gi").size() == "8128Mi");
  CHECK(asking("100%").size() == "8128Mi");
  CHECK_THAT(asking("16Gi").warnings(), ContainsSubstring(R"("16Gi" was lowered to 8128Mi)") &&
                                            ContainsSubstring("write 8128Mi or less"));
}

TEST_CASE("an annotation that cannot be used counts as absent, with a warning") {
  for (const char* annotation :
       {"8", "lots", "", "0", "-1Gi", "1023Ki", "101%", "-5%", "0%", "%", "Gi", "8Gi8"}) {
    CAPTURE(annotation);
    CHECK(asking(annotation).size() == "4Gi");
    CHECK_THAT(asking(annotation).warnings(),
               ContainsSubstring("(write 8Gi or 75%); using 4Gi instead"));
  }
  CHECK(asking("75%", "").size() == "2Gi");
  CHECK_THAT(asking("75%", "").warnings(), ContainsSubstring("needs a memory limit"));
}

TEST_CASE("a pod-level request counts where the container states none") {
  const json pod_level = requesting("memory", "200Gi");
  const Result result = create(pod("").with_spec(pod_level));
  CHECK(result.size() == "100Gi");
  CHECK(result.decision.sentence == "50% of the 200Gi memory request of the pod");
  CHECK(create(pod("", requesting("memory", "10Gi")).with_spec(pod_level)).size() == "5Gi");
}

TEST_CASE("CRI-O's annotation is a request for a size, below our own") {
  for (const char* key : {"io.kubernetes.cri-o.ShmSize", "shm-size.crio.io"}) {
    const Object asking = pod("").annotated(key, "16Gi");
    CHECK(create(asking).size() == "16Gi");
    CHECK(create(asking.annotated(keys::kSize, "1Gi")).size() == "1Gi");
    CHECK(create(asking.annotated(keys::kSize, "lots")).size() == "16Gi");
    CHECK(create(asking.unmarked()).reason() == "not-ml");
    CHECK(create(pod("8Gi").annotated(key, "16Gi")).warnings().contains("was lowered to 8128Mi"));
    CHECK(create(pod("8Gi").annotated(key, "16 gigs")).size() == "4Gi");
    // It sizes only the default mount, so it says nothing of an author's volume.
    const Object own = pod("", mounting("v")).volumes({memory_volume("v", "1Gi")});
    CHECK(create(own.annotated(key, "16Gi")).reason() == "author-sized");
  }
}

TEST_CASE("the advised limit is the least that has room for the size") {
  for (const Bytes size : {kMi, 9 * kMi, 460 * kMi, 8 * kGi, 18 * kGi, 100 * kGi}) {
    CHECK(size_ceiling(limit_with_room_for(size)) >= size);
    CHECK(size_ceiling(limit_with_room_for(size) - kMi) < size);
  }
}
