#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "net/tls/certificate.h"

namespace shm_injector::tls {

/// A certificate is valid from this long before it is issued, for API servers whose clock is
/// behind.
inline constexpr std::chrono::hours kBackdating{1};

KeyPair issue_authority(Time now, std::chrono::seconds lifetime);

/// A server certificate for DNS names and IP addresses. It never outlives its authority.
KeyPair issue_leaf(const KeyPair& authority, const std::vector<std::string>& names, Time now,
                   std::chrono::seconds lifetime);

}  // namespace shm_injector::tls
