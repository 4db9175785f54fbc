#include "net/tls/server_context.h"

namespace shm_injector::tls {
namespace {

int present_current(SSL* session, void* source) {
  const auto pair = static_cast<const KeyPairSource*>(source)->current();
  return pair && pair->install(session) ? 1 : 0;
}

}  // namespace

Context make_server_context(KeyPairSource& source) {
  Context context(SSL_CTX_new(TLS_server_method()));
  require(context && SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) == 1 &&
              SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20") == 1,
          "set up TLS");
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
