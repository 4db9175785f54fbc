#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "webhook/certificates/credentials.h"

/// Decides when certificates are replaced, and by what. These functions do no I/O and read no
/// clock, since the time is an argument.
namespace shm_injector::tls {

struct RenewalSettings {
  std::vector<std::string> names;
  std::chrono::seconds authority_lifetime = std::chrono::days(3650);
  std::chrono::seconds leaf_lifetime = std::chrono::days(90);
  /// How long a new authority is published before it signs, so that every API server has it.
  std::chrono::seconds grace_period = std::chrono::minutes(10);
};

/// Returns the stored credentials, with their missing parts filled in from memory. A lost authority
/// is written back and not replaced, since other replicas still serve under it.
Credentials mend(Credentials stored, const Credentials& in_memory);

/// Returns complete credentials in which nothing is due for renewal. They are unchanged if nothing
/// was due. A certificate is due in the last third of its life. `next_published_since` tells for
/// how long the API server has been seen to trust the next authority.
Credentials renew(Credentials credentials, const RenewalSettings& settings, Time now,
                  std::optional<Time> next_published_since);

/// Renews only the server's certificate. The replicas need not agree on that, so it works even
/// while the Secret is out of reach.
Credentials renew_leaf(Credentials credentials, const RenewalSettings& settings, Time now);

/// Whether `renew` would replace something in complete credentials. Cheap enough to poll.
bool is_renewal_due(const Credentials& credentials, const RenewalSettings& settings, Time now,
                    std::optional<Time> next_published_since);

}  // namespace shm_injector::tls
