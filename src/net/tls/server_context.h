#pragma once

#include <openssl/ssl.h>

#include "net/tls/certificate.h"
#include "net/tls/openssl_handle.h"

namespace shm_injector::tls {

using Context = Handle<SSL_CTX, SSL_CTX_free>;
using Session = Handle<SSL, SSL_free>;

class KeyPairSource {
 public:
  virtual ~KeyPairSource() = default;

  /// Returns null until a key pair is loaded.
  [[nodiscard]] virtual std::shared_ptr<const KeyPair> current() const = 0;
};

/// Each handshake presents what `source` has at that moment. The source must outlive the context.
Context make_server_context(KeyPairSource& source);

}  // namespace shm_injector::tls
