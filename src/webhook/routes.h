#pragma once

#include <functional>
#include <vector>

#include "net/http/get_routes.h"
#include "net/http/post_routes.h"
#include "webhook/metrics.h"
#include "webhook/reviewer.h"

namespace shm_injector {

/// The routes that the API server calls. Each level has its own path, so that we need not read the
/// namespace.
PostRoutes review_routes(Reviewer& reviewer, decltype(PostRoutes::on_refused) on_refused);

/// The routes that the kubelet and Prometheus call: /healthz, /readyz and /metrics.
std::vector<GetRoute> ops_routes(Metrics& metrics, const std::function<ServerState()>& state);

}  // namespace shm_injector
