#include "webhook/certificates/reconciler.h"

#include <algorithm>
#include <format>
#include <utility>

#include "support/log.h"

namespace shm_injector::tls {
namespace {

/// How long a replica with no keys waits for the other replicas to fill an emptied Secret.
constexpr std::chrono::seconds kWaitForOthers{5};
/// How long API servers get to see a caBundle before we call ourselves ready: one to two seconds,
/// since times are whole seconds.
constexpr std::chrono::seconds kSettleTime{2};
/// A reply can be this old when we read it, so a server time that lags ours by up to this much does
/// not show that our clock is wrong.
constexpr std::chrono::seconds kOldestReply{10};
constexpr std::chrono::minutes kNotableSkew{1};

bool every_entry_trusts(const cluster::RegisteredBundles& registration,
                        const std::vector<Certificate>& authorities) {
  return std::ranges::all_of(registration.ca_bundles, [&](const std::string& bundle) {
    const auto trusted = Certificate::parse_all(bundle);
    return trusted && std::ranges::all_of(authorities, [&](const Certificate& authority) {
             return std::ranges::contains(*trusted, authority);
           });
  });
}

bool has_any_bundle(const std::optional<cluster::RegisteredBundles>& registration) {
  return registration && !std::ranges::all_of(registration->ca_bundles, &std::string::empty);
}

std::string_view describe_write(const Credentials& stored, const Credentials& mended,
                                const Credentials& renewed) {
  if (!mended.authority) return "made a new CA";
  if (renewed.authority != mended.authority) return "switched to the next CA";
  if (renewed.next_authority != mended.next_authority) return "made the next CA";
  if (mended != stored) return "wrote back the keys in memory";
  return renewed.leaf != mended.leaf ? "renewed the certificate" : "dropped an expired CA";
}

}  // namespace

Reconciler::Reconciler(ManagedSettings settings, Connect connect, CertificateStore& store)
    : settings_(std::move(settings)), connect_(std::move(connect)), store_(store) {}

bool Reconciler::reconcile(Time own_time) {
  try {
    if (sync_with_cluster(own_time)) {
      if (!std::exchange(last_failure_, "").empty()) log::info("certificates are in order again");
      return true;
    }
  } catch (const cluster::ApiError& error) {
    // A conflict only means that another replica was quicker.
    if (error.is_conflict()) return false;
    note_failure(error.what());
  } catch (const std::exception& error) {
    note_failure(error.what());
  }
  const Time now = own_time + clock_correction_;
  credentials_ = renew_leaf(credentials_, settings_.renewal, now);
  serve(/*is_trusted=*/false, now);
  return false;
}

bool Reconciler::is_due(Time own_time) const {
  const Time now = own_time + clock_correction_;
  return !credentials_.leaf || !store_.status().ready ||
         is_renewal_due(credentials_, settings_.renewal, now, next_published_since_);
}

bool Reconciler::sync_with_cluster(Time own_time) {
  const auto connection = connect_();
  cluster::Api& api = *connection;
  // The registration is read before the Secret, so that a replica that read an old Secret cannot
  // overwrite a newer caBundle.
  const auto registration = cluster::read_registration(api, settings_.registration);
  if (const auto time = api.server_time()) set_clock(*time, own_time);
  const Time now = own_time + clock_correction_;
  const auto secret = cluster::read_secret(api, settings_.access.namespace_name, settings_.secret);
  note_secret_missing(!secret);
  if (!registration || !every_entry_trusts(*registration, credentials_.authorities())) {
    next_published_since_.reset();
  }

  const bool agreed =
      secret && agree_through_secret(api, *secret, has_any_bundle(registration), now);
  if (!credentials_.authority) return false;
  if (!registration) {
    throw std::runtime_error(
        std::format("MutatingWebhookConfiguration {} does not exist", settings_.registration));
  }
  publish(api, *registration, now);
  return agreed;
}

void Reconciler::set_clock(Time server_time, Time own_time) {
  const auto error = server_time - (own_time + clock_correction_);
  if (error <= std::chrono::seconds(0) && -error <= kOldestReply) return;
  clock_correction_ += error;
  if (std::chrono::abs(error) < kNotableSkew) return;
  log::warn("our clock differs from the API server's; certificates follow the API server's",
            {{"seconds_ahead", std::to_string(-error.count())}});
}

bool Reconciler::agree_through_secret(cluster::Api& api, const cluster::Secret& secret,
                                      bool others_may_have_keys, Time now) {
  const auto stored = Credentials::decode(secret.data);
  const auto mended = mend(stored, credentials_);
  if (!mended.authority && others_may_have_keys) {
    if (!secret_empty_since_) secret_empty_since_ = now;
    if (now - *secret_empty_since_ < kWaitForOthers) return false;
  }
  if (mended.next_authority != credentials_.next_authority) next_published_since_.reset();

  const auto renewed = renew(mended, settings_.renewal, now, next_published_since_);
  if (renewed != stored) {
    cluster::write_secret(api, secret, renewed.encode());
    log::info(describe_write(stored, mended, renewed), {{"secret", settings_.secret}});
  }
  if (renewed.next_authority != mended.next_authority) next_published_since_.reset();
  credentials_ = renewed;
  return true;
}

void Reconciler::publish(cluster::Api& api, const cluster::RegisteredBundles& registration,
                         Time now) {
  auto authorities = credentials_.authorities();
  if (!every_entry_trusts(registration, authorities)) {
    // If somebody replaced the Secret's authority, replicas still serve certificates from the old
    // one.
    if (serving_authority_ && !std::ranges::contains(authorities, *serving_authority_)) {
      authorities.push_back(*serving_authority_);
    }
    std::string bundle;
    for (const auto& authority : authorities) bundle += authority.pem();
    cluster::write_ca_bundle(api, registration, bundle);
    log::info("wrote caBundle", {{"configuration", settings_.registration}});
  }
  serve(/*is_trusted=*/true, now);
  note_published(now);
}

void Reconciler::note_published(Time now) {
  if (credentials_.next_authority && !next_published_since_) next_published_since_ = now;
  if (!trusted_since_) trusted_since_ = now;
  if (now - *trusted_since_ < kSettleTime || store_.status().ready) return;
  store_.update_status([](auto& status) { status.ready = true; });
  log::info("ready: the API server trusts our CA");
}

void Reconciler::serve(bool is_trusted, Time now) {
  const auto serving = store_.current();
  if (!credentials_.leaf || (serving && *serving == *credentials_.leaf)) return;
  const Certificate& authority = credentials_.authority->certificate();
  const bool present_one_works = serving && serving->certificate().is_valid_at(now);
  if (present_one_works && !is_trusted && serving_authority_ != authority) return;
  store_.serve(*credentials_.leaf);
  store_.update_status([&](auto& status) { status.authority_expiry = authority.not_after(); });
  serving_authority_ = authority;
  log::info("certificate loaded",
            {{"expires", std::format("{:%FT%TZ}", credentials_.leaf->certificate().not_after())}});
}

void Reconciler::note_secret_missing(bool missing) {
  if (missing) secret_empty_since_.reset();
  if (missing == store_.status().secret_missing) return;
  store_.update_status([&](auto& status) { status.secret_missing = missing; });
  if (!missing) return;
  // We never create the Secret. Replicas would overwrite each other, and an uninstall would leave
  // it behind.
  log::error(credentials_.leaf
                 ? "the Secret is gone; serving from memory until helm upgrade restores it"
                 : "the Secret does not exist; helm upgrade restores it",
             {{"secret", settings_.secret}});
}

void Reconciler::note_failure(const std::string& cause) {
  store_.update_status([](auto& status) { ++status.renewal_failures; });
  if (std::exchange(last_failure_, cause) == cause) return;
  log::warn("cannot keep certificates in order; retrying", {{"cause", cause}});
}

}  // namespace shm_injector::tls
