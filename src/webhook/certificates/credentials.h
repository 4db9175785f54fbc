#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/tls/certificate.h"
#include "shm_injector/workload.h"

namespace shm_injector::tls {

/// What the replicas agree on through the Secret. Each part may be missing or unreadable there.
struct Credentials {
  std::optional<KeyPair> authority;
  std::optional<KeyPair> leaf;
  std::optional<KeyPair> next_authority;          ///< Published, but not yet in use.
  std::optional<Certificate> previous_authority;  ///< Still published, for replicas that lag.

  /// Reads a Secret's data, and leaves out any part that is missing or damaged.
  static Credentials decode(const StringMap& data);

  /// Every key that we own in the Secret. The keys of a missing part have empty values.
  [[nodiscard]] StringMap encode() const;

  /// The authorities that the API server must trust.
  [[nodiscard]] std::vector<Certificate> authorities() const;

  bool operator==(const Credentials&) const = default;
};

}  // namespace shm_injector::tls
