#pragma once

#include <openssl/ssl.h>

#include "net/tls/openssl_handle.h"
#include "webhook/certificates/certificate_store.h"

namespace shm_injector::tls {

using Context = Handle<SSL_CTX, SSL_CTX_free>;
using Session = Handle<SSL, SSL_free>;

/// Each handshake presents what `store` holds at that moment. The store must outlive the context.
Context make_server_context(CertificateStore& store);

}  // namespace shm_injector::tls
