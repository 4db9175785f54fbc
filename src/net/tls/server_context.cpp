#include "net/tls/server_context.h"

namespace shm_injector::tls {
namespace {

/// The cheapest cipher comes first, as in Go's servers.
constexpr const char* kTls13Ciphers =
    "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";

int present_current(SSL* session, void* source) {
  const auto pair = static_cast<const KeyPairSource*>(source)->current();
  return pair && pair->install(session) ? 1 : 0;
}

}  // namespace

Context make_server_context(KeyPairSource& source) {
  Context context(SSL_CTX_new(TLS_server_method()));
  require(context && SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) == 1 &&
              SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20") == 1 &&
              SSL_CTX_set_ciphersuites(context.get(), kTls13Ciphers) == 1,
          "set up TLS");
  SSL_CTX_set_options(context.get(), SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // The API server never resumes a session, and a resumed one would skip a renewed certificate.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_read_ahead(context.get(), 1);
  // Otherwise each connection that is waiting holds 33 KiB of empty buffers.
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_cert_cb(context.get(), present_current, &source);
  return context;
}

}  // namespace shm_injector::tls
