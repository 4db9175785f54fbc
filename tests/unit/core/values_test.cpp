#include <catch2/catch_test_macros.hpp>
#include <fstream>

#include "formats/base64.h"
#include "shm_injector/applied.h"
#include "shm_injector/policy.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"

using namespace shm_injector;

TEST_CASE("quantities agree with the API server") {
  std::ifstream table(PROJECT_ROOT "/tests/data/quantities.tsv");
  int rows = 0;
  for (std::string text, bytes; std::getline(table, text, '\t') && std::getline(table, bytes);
       ++rows) {
    CAPTURE(text);
    const auto parsed = parse_quantity(text);
    CHECK((parsed ? std::to_string(*parsed) : "INVALID") == bytes);
  }
  CHECK(rows > 90);
}

TEST_CASE("quantities past the range saturate, and those with no digit are invalid") {
  for (const char* huge : {"12E", "1e999999999999999999999", "99999999999999999999999.5"}) {
    CHECK(parse_quantity(huge) == INT64_MAX);
  }
  CHECK(parse_quantity("1e-999999999999999999999") == 1);
  CHECK(parse_quantity("0e999999999") == 0);
  for (const char* invalid : {"", "Gi", "+", ".", " 1Gi"}) CHECK_FALSE(parse_quantity(invalid));
}

TEST_CASE("sizes are written exactly, and described as they were typed") {
  CHECK(format_quantity(4 * kGi) == "4Gi");
  CHECK(format_quantity(1536 * kMi) == "1536Mi");
  CHECK(format_quantity(1024 * kGi) == "1024Gi");
  CHECK(format_quantity(1'000'001) == "1000001");
  for (const char* typed : {"8Gi", "1.2Gi", "12G", "100M", "512Mi", "2.45Gi"}) {
    CHECK(describe_size(*parse_quantity(typed)) == typed);
  }
}

TEST_CASE("percentages are exact at any size") {
  CHECK(Percent(50).of(INT64_MAX) == INT64_MAX / 2);
  CHECK(Percent(100).of(INT64_MAX) == INT64_MAX);
  CHECK(Percent::parse("62.5")->of(8 * kGi) == 5 * kGi);
  CHECK(Percent::parse("62.50")->text() == "62.5%");
  for (const char* invalid : {"100.00001", "-1", "", "1e1", "5 0"})
    CHECK_FALSE(Percent::parse(invalid));
}

TEST_CASE("the applied annotation keeps its stored form") {
  for (const char* text : {"added shm-injector 4Gi", "capped dshm 8128Mi", "resized shm 95Mi"}) {
    CHECK(Applied::parse(text)->text() == text);
  }
  CHECK(Applied::parse(" Added  shm-injector 4096Mi later words")->text() ==
        "added shm-injector 4Gi");
  for (const char* invalid : {"", "added", "added dshm", "grew dshm 4Gi", "added dshm lots"}) {
    CHECK_FALSE(Applied::parse(invalid));
  }
}

TEST_CASE("mount paths are cleaned as the runtime cleans them") {
  for (const char* path :
       {"/dev/shm/", "/dev//shm", "//dev/./shm", "/dev/x/../shm", "/../dev/shm", "dev/shm"}) {
    CHECK(clean_path(path) == "/dev/shm");
  }
  CHECK(clean_path("/dev/shm/..") == "/dev");
  CHECK(clean_path("") == "/");
  CHECK(clean_path("/") == "/");
  CHECK(clean_path("/home/.cache") == "/home/.cache");
}

TEST_CASE("a user's text becomes bounded printable ASCII") {
  CHECK(in_quotes("a\"b\\\n\xc3\xa9") == R"("a\"b\\\x0a\xc3\xa9")");
  CHECK(printable("abcdef", 3) == "abc...");
}

TEST_CASE("base64 pads, and refuses what is not base64") {
  CHECK(base64_encode("f") == "Zg==");
  CHECK(base64_encode("fo") == "Zm8=");
  CHECK(base64_encode("\xfb\xff\xbf") == "+/+/");
  CHECK(base64_encode("foob") == "Zm9vYg==");
  CHECK(base64_encode("fooba") == "Zm9vYmE=");
  for (const std::string bytes : {"", "f", "fo", "foo", "\xfb\xff\xbf\x01"}) {
    CHECK(base64_decode(base64_encode(bytes)) == bytes);
  }
  for (const char* invalid : {"Zg=", "Z===", "Zm 8", "Z=g=", "Zg==Zg=="}) {
    CHECK_FALSE(base64_decode(invalid));
  }
}

TEST_CASE("the first namespace entry whose glob matches has the rules") {
  const Policy policy{.namespaces = {{{"other", "team-*-gpu"}, {.size = {.percent = Percent(80)}}},
                                     {{"team-?*"}, {.size = {.percent = Percent(60)}}}}};
  CHECK(policy.rules_for("team-a-gpu-gpu").size.percent == Percent(80));
  CHECK(policy.rules_for("team-a-gpus").size.percent == Percent(60));
  CHECK(policy.rules_for("team-").size.percent == Percent(50));
}

TEST_CASE("the advised limit is the least that has room for the size") {
  for (const Bytes size : {kMi, 9 * kMi, 460 * kMi, 8 * kGi, 18 * kGi, 100 * kGi}) {
    CHECK(size_ceiling(limit_with_room_for(size)) >= size);
    CHECK(size_ceiling(limit_with_room_for(size) - kMi) < size);
  }
}

TEST_CASE("a selector is read as people write it for kubectl") {
  CHECK(parse_selector("a == b, c!=d, !e").matches({{"a", "b"}}));
  CHECK_FALSE(parse_selector("a=b,c").matches({{"a", "b"}}));
  CHECK(parse_selector("").matches({}));
}
