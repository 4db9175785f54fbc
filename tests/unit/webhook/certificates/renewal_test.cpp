#include "webhook/certificates/renewal.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

using namespace shm_injector::tls;
using namespace std::chrono_literals;
using std::chrono::days;

namespace {

constexpr Time kStart = std::chrono::sys_days(2030y / 1 / 1);
const RenewalSettings kSettings{.names = {"webhook.system.svc", "127.0.0.1"}};

Credentials renewed(const Credentials& credentials, Time now, std::optional<Time> published = {}) {
  return renew(credentials, kSettings, now, published);
}

bool is_servable(const Credentials& credentials, Time now) {
  const Certificate& leaf = credentials.leaf->certificate();
  const Certificate& authority = credentials.authority->certificate();
  return leaf.is_signed_by(authority) && leaf.not_before() <= now && now < leaf.not_after() &&
         leaf.not_after() <= authority.not_after();
}

}  // namespace

TEST_CASE("first credentials cover the names, and allow for a clock that is behind") {
  const Credentials first = renewed({}, kStart);
  CHECK(is_servable(first, kStart - 1h));
  CHECK(first.leaf->certificate().covers("webhook.system.svc"));
  CHECK(first.leaf->certificate().covers("127.0.0.1"));
  CHECK_FALSE(first.leaf->certificate().covers("other.system.svc"));
  CHECK(first.leaf->certificate().not_after() == kStart + days(90));
  CHECK(first.authorities().size() == 1);
}

TEST_CASE("the leaf is renewed when a third of its life is left, under the same authority") {
  const Credentials first = renewed({}, kStart);
  CHECK(renewed(first, kStart + days(60) - 1s) == first);
  const Credentials second = renewed(first, kStart + days(60));
  CHECK(second.leaf != first.leaf);
  CHECK(second.authority == first.authority);
}

TEST_CASE("a new authority signs only once it has been published for the grace period") {
  const Credentials first = renewed({}, kStart);
  const Time due = kStart + days(2434);
  const Credentials announced = renewed(first, due);
  CHECK(announced.authority == first.authority);
  CHECK(announced.authorities().size() == 2);
  CHECK(renewed(announced, due + days(1)) == announced);
  CHECK(renewed(announced, due + 10min - 1s, due) == announced);

  const Credentials switched = renewed(announced, due + 10min, due);
  CHECK(switched.authority == announced.next_authority);
  CHECK(switched.previous_authority == first.authority->certificate());
  CHECK(is_servable(switched, due + 10min));
  CHECK_FALSE(renewed(switched, kStart + days(3650)).previous_authority);
}

TEST_CASE("over thirty years, whatever was served a step ago is still trusted") {
  Credentials credentials = renewed({}, kStart);
  std::optional<Time> published;
  int authorities = 1;
  for (Time now = kStart; now < kStart + days(30 * 365); now += days(10)) {
    const bool due = is_renewal_due(credentials, kSettings, now, published);
    const Credentials next = renewed(credentials, now, published);
    REQUIRE(is_servable(credentials, now));
    REQUIRE(due ==
            (next.leaf != credentials.leaf || next.next_authority != credentials.next_authority));
    REQUIRE(std::ranges::contains(next.authorities(), credentials.authority->certificate()));
    REQUIRE(std::ranges::contains(credentials.authorities(), next.authority->certificate()));
    authorities += next.authority == credentials.authority ? 0 : 1;
    published = next.next_authority ? published.value_or(now) : std::optional<Time>();
    credentials = next;
  }
  CHECK(authorities == 5);
}

TEST_CASE("a cluster that slept past every expiry gets working credentials at once") {
  const Credentials announced = renewed(renewed({}, kStart), kStart + days(3000));
  CHECK(renewed(announced, kStart + days(4000)).authority == announced.next_authority);
  for (const Time now : {kStart + days(4000), kStart + days(40000)}) {
    CHECK(is_servable(renewed(announced, now), now));
  }
}

TEST_CASE("a leaf that ends with its authority is not renewed in a loop") {
  const Time late = kStart + days(3640);
  const Credentials last = renewed(renewed({}, kStart), late);
  CHECK(last.leaf->certificate().not_after() == last.authority->certificate().not_after());
  CHECK(renewed(last, late + days(9)) == last);
}

TEST_CASE("new settings take effect, and two generations of replicas do not take turns") {
  const Credentials first = renewed({}, kStart);
  RenewalSettings shorter = kSettings;
  shorter.leaf_lifetime = days(1);
  const Credentials second = renew(first, shorter, kStart, {});
  CHECK(second.leaf->certificate().not_after() == kStart + days(1));
  CHECK(renewed(second, kStart + 1min) == second);
  CHECK(renew(first, {.names = {"new.system.svc"}}, kStart, {})
            .leaf->certificate()
            .covers("new.system.svc"));
}

TEST_CASE("what a replica with a fast clock made is replaced by something that suits both") {
  const Time ahead = kStart + days(1);
  const Credentials sound = renewed({}, kStart);
  for (const Credentials& early :
       {renewed({}, ahead), renewed({.authority = sound.authority}, ahead)}) {
    CHECK(is_renewal_due(early, kSettings, kStart, {}));
    const Credentials replaced = renewed(early, kStart);
    CHECK(is_servable(replaced, kStart));
    CHECK(renewed(replaced, ahead) == replaced);
  }
}

TEST_CASE("the Secret keeps its stored form, and a damaged part is dropped alone") {
  const Credentials all =
      renewed(renewed(renewed({}, kStart), kStart + days(3000)), kStart + days(3001), kStart);
  auto data = all.encode();
  CHECK(Credentials::decode(data) == all);
  std::string keys;
  for (const auto& [key, value] : data) keys += key + ' ';
  CHECK(keys == "ca.crt ca.key next-ca.crt next-ca.key previous-ca.crt tls.crt tls.key ");

  data["tls.key"] = data["ca.key"];
  CHECK_FALSE(Credentials::decode(data).leaf);
  CHECK(Credentials::decode(data).authority == all.authority);
  CHECK(mend(Credentials::decode(data), all) == all);
}

TEST_CASE("memory fills an empty Secret, but yields to another authority there") {
  const Credentials ours = renewed({}, kStart);
  const Credentials theirs = renewed({}, kStart);
  CHECK(mend({}, ours) == ours);
  CHECK(mend(theirs, ours) == theirs);
  CHECK(is_servable(renewed({.authority = theirs.authority, .leaf = ours.leaf}, kStart), kStart));
}
