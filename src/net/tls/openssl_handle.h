#pragma once

#include <openssl/err.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace shm_injector::tls {

template <auto Free>
struct FreeWith {
  void operator()(auto* pointer) const { Free(pointer); }
};

template <typename T, auto Free>
using Handle = std::unique_ptr<T, FreeWith<Free>>;

/// The reason for this thread's last OpenSSL failure. Reading it clears it.
inline std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason given" : reason;
}

/// For calls that fail only when something is badly wrong, such as memory running out.
inline void require(bool succeeded, const char* action) {
  if (!succeeded) {
    throw std::runtime_error(std::string("cannot ") + action + ": " + take_openssl_error());
  }
}

}  // namespace shm_injector::tls
