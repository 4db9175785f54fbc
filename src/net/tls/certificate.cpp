#include "net/tls/certificate.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ctime>
#include <ranges>
#include <utility>

#include "net/tls/openssl_handle.h"

namespace shm_injector::tls {
namespace {

using Bio = Handle<BIO, BIO_free>;

Bio reader_of(std::string_view text) {
  Bio bio(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
  require(bio != nullptr, "read PEM");
  return bio;
}

std::string written_by(auto write) {
  const Bio bio(BIO_new(BIO_s_mem()));
  require(bio && write(bio.get()) == 1, "write PEM");
  char* data = nullptr;
  const auto size = BIO_get_mem_data(bio.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

/// OpenSSL's default would ask the terminal for a passphrase.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

Time to_time(const ASN1_TIME* time) {
  std::tm parts{};
  return ASN1_TIME_to_tm(time, &parts) == 1 ? Time(std::chrono::seconds(timegm(&parts))) : Time();
}

/// Leaves no error behind for a later call on this thread to find.
bool succeeded(int result) {
  ERR_clear_error();
  return result == 1;
}

}  // namespace

Time current_time() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

Certificate::Certificate(X509* certificate) : certificate_(certificate, X509_free) {}

std::expected<std::vector<Certificate>, std::string> Certificate::parse_all(std::string_view pem) {
  const Bio bio = reader_of(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(bio.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(next);
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const auto reason = take_openssl_error();
  if (!reached_end) return std::unexpected("a certificate is damaged or cut off (" + reason + ")");
  if (certificates.empty()) return std::unexpected("there is no PEM certificate");
  return certificates;
}

std::string Certificate::pem() const {
  return written_by([&](BIO* bio) { return PEM_write_bio_X509(bio, native()); });
}

Time Certificate::not_before() const { return to_time(X509_get0_notBefore(native())); }

Time Certificate::not_after() const { return to_time(X509_get0_notAfter(native())); }

bool Certificate::is_authority() const { return succeeded(X509_check_ca(native())); }

bool Certificate::is_signed_by(const Certificate& authority) const {
  return succeeded(X509_verify(native(), X509_get0_pubkey(authority.native())));
}

bool Certificate::covers(const std::string& name) const {
  return succeeded(X509_check_ip_asc(native(), name.c_str(), 0)) ||
         succeeded(X509_check_host(native(), name.data(), name.size(),
                                   X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr));
}

bool Certificate::operator==(const Certificate& other) const {
  return X509_cmp(native(), other.native()) == 0;
}

KeyPair::KeyPair(std::vector<Certificate> chain, std::shared_ptr<EVP_PKEY> key)
    : chain_(std::move(chain)), key_(std::move(key)) {}

std::expected<KeyPair, std::string> KeyPair::parse(std::string_view certificate_pem,
                                                   std::string_view key_pem) {
  auto chain = Certificate::parse_all(certificate_pem);
  if (!chain) return std::unexpected(chain.error());
  std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(reader_of(key_pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free);
  ERR_clear_error();
  if (!key) return std::unexpected("the key is missing, damaged, cut off or encrypted");
  if (!succeeded(X509_check_private_key(chain->front().native(), key.get()))) {
    return std::unexpected("the key does not match the certificate");
  }
  return KeyPair(std::move(*chain), std::move(key));
}

std::string KeyPair::key_pem() const {
  return written_by([&](BIO* bio) {
    return PEM_write_bio_PrivateKey(bio, native_key(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

bool KeyPair::install(SSL* session) const {
  const auto add_intermediate = [&](const Certificate& intermediate) {
    return SSL_add1_chain_cert(session, intermediate.native()) == 1;
  };
  return SSL_use_cert_and_key(session, certificate().native(), native_key(), nullptr, 1) == 1 &&
         std::ranges::all_of(chain_ | std::views::drop(1), add_intermediate);
}

}  // namespace shm_injector::tls
