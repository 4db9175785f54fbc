#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "net/tls/server_context.h"

namespace shm_injector::tls {

struct CertificateStatus {
  /// Whether the API server can trust us. Once true it stays true, even if the API server becomes
  /// unreachable, since an unready replica would only cause missed pods.
  bool ready = false;
  std::optional<Time> leaf_expiry;
  std::optional<Time> authority_expiry;
  std::uint64_t renewal_failures = 0;
  bool secret_missing = false;
};

/// Holds the current certificate and its status, for handshakes, probes and metrics to read.
class CertificateStore final : public KeyPairSource {
 public:
  [[nodiscard]] std::shared_ptr<const KeyPair> current() const override {
    const std::scoped_lock lock(mutex_);
    return current_;
  }

  [[nodiscard]] CertificateStatus status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  /// New handshakes present `pair`. Open connections go on as they are.
  void serve(const KeyPair& pair) {
    const std::scoped_lock lock(mutex_);
    current_ = std::make_shared<const KeyPair>(pair);
    status_.leaf_expiry = pair.certificate().not_after();
  }

  /// Calls `change(CertificateStatus&)`.
  void update_status(auto change) {
    const std::scoped_lock lock(mutex_);
    change(status_);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const KeyPair> current_;
  CertificateStatus status_;
};

}  // namespace shm_injector::tls
