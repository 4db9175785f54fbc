#pragma once

#include <functional>

#include "net/http/http_server.h"
#include "webhook/metrics.h"

namespace shm_injector {

/// Serves /healthz, /readyz and /metrics.
void add_ops_routes(HttpServer& server, Metrics& metrics,
                    const std::function<ServerState()>& state);

}  // namespace shm_injector
