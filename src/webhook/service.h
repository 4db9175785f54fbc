#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>

#include "net/http/listen_address.h"
#include "net/http/server_limits.h"
#include "shm_injector/policy.h"
#include "webhook/certificates/file_certificates.h"
#include "webhook/certificates/reconciler.h"

namespace shm_injector {

struct ServiceOptions {
  std::string version;
  Policy policy;
  std::variant<tls::CertificateFiles, tls::ManagedSettings> certificates;
  std::optional<cluster::ApiAccess> node_access;  ///< Set if the Nodes are to be watched.
  ListenAddress listen{.port = 8443};
  ListenAddress ops_listen{.port = 8080};
  std::size_t max_connections = limits::kDefaultMaxConnections;
  /// How long new connections are still accepted after SIGTERM, while endpoints catch up.
  std::chrono::seconds drain_delay{5};
  /// How long after SIGTERM open connections are waited for. The API server closes its idle ones
  /// after 90 s.
  std::chrono::seconds drain_timeout{95};
};

/// Runs the webhook until SIGTERM or SIGINT, then drains. A second signal cuts the draining short.
/// Throws if it cannot start or cannot go on accepting.
void run_service(const ServiceOptions& options);

}  // namespace shm_injector
