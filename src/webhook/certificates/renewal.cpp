#include "webhook/certificates/renewal.h"

#include <algorithm>
#include <utility>

#include "net/tls/issue.h"

namespace shm_injector::tls {
namespace {

using std::chrono::seconds;

/// A certificate is due by its own lifetime, and not by the configured one, so that replicas with
/// different settings do not take turns replacing it. The exception is a configured lifetime that
/// is shorter, which makes it due at once.
bool is_due(const Certificate& certificate, seconds wanted_lifetime, Time now) {
  const seconds lifetime = certificate.not_after() - certificate.not_before() - kBackdating;
  return lifetime > wanted_lifetime || certificate.not_after() - now <= lifetime / 3;
}

bool is_leaf_due(const Credentials& credentials, const RenewalSettings& settings, Time now) {
  const Certificate& leaf = credentials.leaf->certificate();
  const Time latest =
      std::min(now + settings.leaf_lifetime, credentials.authority->certificate().not_after());
  // A certificate that already expires with its authority would gain nothing from a renewal.
  const bool can_gain = latest != leaf.not_after();
  return now < leaf.not_before() || (can_gain && is_due(leaf, settings.leaf_lifetime, now));
}

bool is_next_needed(const Credentials& credentials, const RenewalSettings& settings, Time now) {
  return !credentials.next_authority &&
         is_due(credentials.authority->certificate(), settings.authority_lifetime, now);
}

bool is_promotion_due(const Credentials& credentials, const RenewalSettings& settings, Time now,
                      std::optional<Time> published_since) {
  const bool grace_is_over = published_since && now - *published_since >= settings.grace_period;
  return credentials.next_authority &&
         (grace_is_over || !credentials.authority->certificate().is_valid_at(now));
}

bool leaf_fits(const Credentials& credentials, const RenewalSettings& settings) {
  if (!credentials.leaf) return false;
  const Certificate& leaf = credentials.leaf->certificate();
  return leaf.is_signed_by(credentials.authority->certificate()) &&
         std::ranges::all_of(settings.names, [&](const auto& name) { return leaf.covers(name); });
}

void drop_if_invalid(std::optional<KeyPair>& pair, Time now) {
  if (pair && !pair->certificate().is_valid_at(now)) pair.reset();
}

}  // namespace

Credentials mend(Credentials stored, const Credentials& in_memory) {
  if (!stored.authority) return in_memory.authority ? in_memory : stored;
  if (stored.authority == in_memory.authority) {
    if (!stored.leaf) stored.leaf = in_memory.leaf;
    if (!stored.next_authority) stored.next_authority = in_memory.next_authority;
  }
  return stored;
}

Credentials renew(Credentials credentials, const RenewalSettings& settings, Time now,
                  std::optional<Time> next_published_since) {
  auto& [authority, leaf, next, previous] = credentials;
  drop_if_invalid(next, now);
  if (next && (!authority || is_promotion_due(credentials, settings, now, next_published_since))) {
    if (authority) previous = authority->certificate();
    authority = std::exchange(next, std::nullopt);
  }
  drop_if_invalid(authority, now);
  if (previous && !previous->is_valid_at(now)) previous.reset();

  if (!authority) authority = issue_authority(now, settings.authority_lifetime);
  if (is_next_needed(credentials, settings, now)) {
    next = issue_authority(now, settings.authority_lifetime);
  }
  return renew_leaf(std::move(credentials), settings, now);
}

Credentials renew_leaf(Credentials credentials, const RenewalSettings& settings, Time now) {
  if (credentials.authority && credentials.authority->certificate().is_valid_at(now) &&
      (!leaf_fits(credentials, settings) || is_leaf_due(credentials, settings, now))) {
    credentials.leaf =
        issue_leaf(*credentials.authority, settings.names, now, settings.leaf_lifetime);
  }
  return credentials;
}

bool is_renewal_due(const Credentials& credentials, const RenewalSettings& settings, Time now,
                    std::optional<Time> next_published_since) {
  return !credentials.authority->certificate().is_valid_at(now) ||
         is_leaf_due(credentials, settings, now) || is_next_needed(credentials, settings, now) ||
         is_promotion_due(credentials, settings, now, next_published_since);
}

}  // namespace shm_injector::tls
