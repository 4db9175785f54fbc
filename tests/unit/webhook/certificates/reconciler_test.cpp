#include "webhook/certificates/reconciler.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/base64.h"

namespace shm_injector::tls {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using std::chrono::days;

constexpr Time kFirstPass = std::chrono::sys_days(2030y / 1 / 1);
const std::string kSecret = cluster::secrets_path("system") + "/keys";
const std::string kRegistration = cluster::registrations_path() + "/zz";

/// The two objects, with the API server's rule that a write names the version that it read.
struct Objects {
  std::map<std::string, json> stored = {
      {kSecret, json::parse(R"({"metadata": {"resourceVersion": "1"}})")},
      {kRegistration, json::parse(R"({"metadata": {"resourceVersion": "1"},
                                      "webhooks": [{"clientConfig": {}}, {"clientConfig": {}}]})")}};
  std::function<void()> before_next_write;
  std::optional<Time> time;  ///< What the replies carry.
  bool reachable = true;
  int writes = 0;

  [[nodiscard]] bool trusts(const KeyPair& leaf) const {
    return std::ranges::all_of(stored.at(kRegistration)["webhooks"], [&](const json& entry) {
      const auto pem = base64_decode(entry["clientConfig"].value("caBundle", "")).value();
      return std::ranges::any_of(
          Certificate::parse_all(pem).value_or(std::vector<Certificate>{}),
          [&](const auto& authority) { return leaf.certificate().is_signed_by(authority); });
    });
  }
};

class FakeApi final : public cluster::Api {
 public:
  explicit FakeApi(Objects& objects) : objects_(objects) {}

  json get(const std::string& path) override {
    if (!objects_.reachable) throw cluster::ApiError(0, "no reply");
    if (!objects_.stored.contains(path)) throw cluster::ApiError(404, "not found");
    return objects_.stored.at(path);
  }

  void patch(const std::string& path, const json& body) override {
    if (const auto interfere = std::exchange(objects_.before_next_write, nullptr)) interfere();
    const json present = get(path);
    json patched = body.is_array() ? present.patch(body) : present;
    if (!body.is_array()) patched.merge_patch(body);
    json& version = patched["metadata"]["resourceVersion"];
    if (version != present["metadata"]["resourceVersion"]) throw cluster::ApiError(409, "conflict");
    version = std::to_string(1 + ++objects_.writes);
    objects_.stored[path] = patched;
  }

  [[nodiscard]] std::optional<Time> server_time() const override { return objects_.time; }

 private:
  Objects& objects_;
};

struct Replica {
  explicit Replica(Objects& objects)
      : reconciler(
            {.access = {.namespace_name = "system"},
             .secret = "keys",
             .registration = "zz",
             .renewal = {.names = {"127.0.0.1"}}},
            [&objects] { return std::make_unique<FakeApi>(objects); }, store) {}

  bool pass(Time now = kFirstPass) { return reconciler.reconcile(now); }
  [[nodiscard]] KeyPair serving() const {
    REQUIRE(store.current());
    return *store.current();
  }

  CertificateStore store;
  Reconciler reconciler;
};

TEST_CASE("a first replica publishes its CA, and is ready once API servers have had time") {
  Objects objects;
  Replica replica(objects);
  CHECK(replica.pass());
  CHECK(objects.trusts(replica.serving()));
  CHECK_FALSE(replica.store.status().ready);
  CHECK(replica.pass(kFirstPass + 2s));
  CHECK(replica.store.status().ready);
  CHECK(objects.writes == 2);
  CHECK_FALSE(replica.reconciler.is_due(kFirstPass + days(59)));
  CHECK(replica.reconciler.is_due(kFirstPass + days(60)));
}

TEST_CASE("of two replicas that write at once, the later takes up the other's keys") {
  Objects objects;
  Replica quick(objects);
  Replica slow(objects);
  objects.before_next_write = [&] { CHECK(quick.pass()); };
  CHECK_FALSE(slow.pass());
  CHECK_FALSE(slow.store.current());
  CHECK(slow.pass());
  CHECK(slow.serving() == quick.serving());
  CHECK(slow.store.status().renewal_failures == 0);
}

TEST_CASE("a running replica comes through each fault with a trusted certificate") {
  Objects objects;
  Replica replica(objects);
  REQUIRE((replica.pass() && replica.pass(kFirstPass + 2s)));
  const json keys = objects.stored[kSecret]["data"];

  SECTION("it writes back an emptied Secret, which a newcomer waits for") {
    objects.stored[kSecret].erase("data");
    CHECK_FALSE(Replica(objects).pass());
    CHECK(replica.pass(kFirstPass + 3s));
    CHECK(objects.stored[kSecret]["data"] == keys);
  }
  SECTION("it fills in an entry that an upgrade added") {
    objects.stored[kRegistration]["webhooks"].push_back({{"clientConfig", json::object()}});
    CHECK(replica.pass(kFirstPass + 3s));
  }
  SECTION("it reports a deleted Secret, and does not make one") {
    objects.stored.erase(kSecret);
    CHECK_FALSE(replica.pass(kFirstPass + 3s));
    CHECK(replica.store.status().secret_missing);
    CHECK_FALSE(objects.stored.contains(kSecret));
  }
  SECTION("it renews its certificate while the API server is away") {
    objects.reachable = false;
    CHECK_FALSE(replica.pass(kFirstPass + days(80)));
    CHECK(replica.serving().certificate().is_valid_at(kFirstPass + days(100)));
    CHECK(replica.store.status().renewal_failures == 1);
  }
  CHECK(objects.trusts(replica.serving()));
  CHECK(replica.store.status().ready);
}

TEST_CASE("a newcomer makes a new CA if nobody fills an emptied Secret in five seconds") {
  Objects objects;
  REQUIRE(Replica(objects).pass());
  objects.stored[kSecret].erase("data");
  Replica newcomer(objects);
  CHECK_FALSE(newcomer.pass());
  CHECK_FALSE(newcomer.pass(kFirstPass + 4s));
  CHECK(newcomer.pass(kFirstPass + 5s));
  CHECK(objects.trusts(newcomer.serving()));
}

TEST_CASE("a replica whose clock is wrong follows the API server's") {
  const std::chrono::seconds skew =
      GENERATE(as<std::chrono::seconds>{}, 2h, -2h, days(4000), -days(100));
  Objects objects{.time = kFirstPass};
  Replica replica(objects);
  CHECK(replica.pass(kFirstPass + skew));
  CHECK(objects.trusts(replica.serving()));
  CHECK(replica.serving().certificate().not_after() == kFirstPass + days(90));

  SECTION("a replica with a right clock takes up its keys unchanged") {
    CHECK(Replica(objects).pass());
    CHECK(objects.writes == 2);
  }
  SECTION("it renews on time, even while the API server is away") {
    CHECK(replica.pass(kFirstPass + skew + 2s));
    CHECK_FALSE(replica.reconciler.is_due(kFirstPass + skew + days(59)));
    CHECK(replica.reconciler.is_due(kFirstPass + skew + days(60)));
    objects.reachable = false;
    CHECK_FALSE(replica.pass(kFirstPass + skew + days(60)));
    CHECK(replica.serving().certificate().not_after() == kFirstPass + days(150));
  }
}

TEST_CASE("keys that were dated by a wrong clock are replaced") {
  const Time wrong =
      GENERATE(as<Time>{}, kFirstPass + 2h, kFirstPass - days(100), kFirstPass - days(4000));
  Objects objects;
  REQUIRE(Replica(objects).pass(wrong));
  objects.time = kFirstPass;
  Replica replica(objects);
  CHECK(replica.pass(wrong));
  CHECK(objects.trusts(replica.serving()));
  CHECK(replica.serving().certificate().is_valid_at(kFirstPass));
  const auto authority =
      base64_decode(objects.stored[kSecret]["data"]["ca.crt"].get<std::string>());
  CHECK(Certificate::parse_all(authority.value())->front().is_valid_at(kFirstPass));
}

TEST_CASE("a Secret that version 0.1.0 wrote opens whole, and is not rewritten") {
  Objects objects;
  const json data = json::parse(std::ifstream(PROJECT_ROOT "/tests/data/format-1/secret.json"));
  objects.stored[kSecret]["data"] = data;
  const auto pem = [&](const char* key) { return base64_decode(data.at(key).get<std::string>()); };
  const Time written = Certificate::parse_all(*pem("next-ca.crt"))->front().not_before() + 1h;

  Replica replica(objects);
  CHECK(replica.pass(written));
  CHECK(data.size() == 7);
  CHECK(objects.stored[kSecret]["data"] == data);
  CHECK(replica.serving().certificate().pem() == pem("tls.crt"));
  const std::string bundle =
      objects.stored[kRegistration]["webhooks"][0]["clientConfig"]["caBundle"];
  CHECK(base64_decode(bundle) == *pem("ca.crt") + *pem("next-ca.crt") + *pem("previous-ca.crt"));
}

}  // namespace
}  // namespace shm_injector::tls
