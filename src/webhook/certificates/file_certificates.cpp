#include "webhook/certificates/file_certificates.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "net/tls/server_context.h"
#include "support/log.h"
#include "support/mounted_file.h"
#include "support/pause.h"

namespace shm_injector::tls {
namespace {

std::expected<KeyPair, std::string> check_servable(const KeyPair& pair, CertificateStore& store) {
  const Certificate& certificate = pair.certificate();
  if (certificate.not_after() <= current_time()) {
    return std::unexpected(
        std::format("the certificate expired at {:%FT%TZ}", certificate.not_after()));
  }
  // At start-up there is no other certificate to serve, so a clock that is a little behind must not
  // stop the server.
  if (store.current() && !certificate.is_valid_at(current_time())) {
    return std::unexpected(
        std::format("the certificate is not valid until {:%FT%TZ}", certificate.not_before()));
  }
  // OpenSSL refuses a weak key only when a handshake is given it.
  const Session trial(SSL_new(make_server_context(store).get()));
  if (!trial || !pair.install(trial.get())) return std::unexpected(take_openssl_error());
  return pair;
}

}  // namespace

FileCertificates::FileCertificates(CertificateFiles files, CertificateStore& store)
    : files_(std::move(files)), store_(store) {
  load_if_changed();
  store_.update_status([](auto& status) { status.ready = true; });
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (pause_for(stop, std::chrono::seconds(1))) reload();
  });
}

void FileCertificates::load_if_changed() {
  auto certificate_pem = read_mounted_file(files_.certificate);
  auto key_pem = read_mounted_file(files_.key);
  if (store_.current() && certificate_pem == certificate_pem_ && key_pem == key_pem_) return;
  const auto pair = KeyPair::parse(certificate_pem, key_pem).and_then([&](const KeyPair& parsed) {
    return check_servable(parsed, store_);
  });
  if (!pair) {
    throw std::runtime_error(std::format("cannot serve {} with {}: {}", files_.certificate.string(),
                                         files_.key.string(), pair.error()));
  }
  store_.serve(*pair);
  certificate_pem_ = std::move(certificate_pem);
  key_pem_ = std::move(key_pem);
  log::info("certificate loaded",
            {{"expires", std::format("{:%FT%TZ}", pair->certificate().not_after())}});
}

void FileCertificates::reload() {
  try {
    load_if_changed();
    last_fault_.clear();
  } catch (const std::exception& error) {
    if (std::exchange(last_fault_, error.what()) == error.what()) return;
    store_.update_status([](auto& status) { ++status.renewal_failures; });
    log::warn("still serving the previous certificate", {{"cause", error.what()}});
  }
}

}  // namespace shm_injector::tls
