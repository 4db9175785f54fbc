#pragma once

#include <openssl/types.h>

#include <chrono>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shm_injector::tls {

using Time = std::chrono::sys_seconds;

Time current_time();

/// An X.509 certificate. Copies share it, and it never changes.
class Certificate {
 public:
  /// Takes ownership of `certificate`.
  explicit Certificate(X509* certificate);

  /// Every certificate in PEM text. It is an error if there is none, or one is damaged or cut off.
  static std::expected<std::vector<Certificate>, std::string> parse_all(std::string_view pem);

  [[nodiscard]] std::string pem() const;
  [[nodiscard]] Time not_before() const;
  [[nodiscard]] Time not_after() const;
  /// A certificate that is not yet valid, because it was made where the clock is ahead, is as
  /// useless as an expired one.
  [[nodiscard]] bool is_valid_at(Time now) const {
    return not_before() <= now && now < not_after();
  }
  [[nodiscard]] bool is_authority() const;
  [[nodiscard]] bool is_signed_by(const Certificate& authority) const;
  /// Whether it is valid for a DNS name or an IP address.
  [[nodiscard]] bool covers(const std::string& name) const;
  [[nodiscard]] X509* native() const { return certificate_.get(); }

  bool operator==(const Certificate& other) const;

 private:
  std::shared_ptr<X509> certificate_;
};

/// A certificate, any intermediates after it, and the key that is known to match.
class KeyPair {
 public:
  KeyPair(std::vector<Certificate> chain, std::shared_ptr<EVP_PKEY> key);

  /// Checks the certificate and the key together. The error says which is wrong, and quotes
  /// neither.
  static std::expected<KeyPair, std::string> parse(std::string_view certificate_pem,
                                                   std::string_view key_pem);

  [[nodiscard]] const Certificate& certificate() const { return chain_.front(); }
  [[nodiscard]] std::string key_pem() const;
  [[nodiscard]] EVP_PKEY* native_key() const { return key_.get(); }

  /// Makes a handshake present this pair.
  [[nodiscard]] bool install(SSL* session) const;

  bool operator==(const KeyPair& other) const { return chain_ == other.chain_; }

 private:
  std::vector<Certificate> chain_;
  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace shm_injector::tls
