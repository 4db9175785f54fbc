#include "net/http/get_routes.h"

namespace shm_injector {
namespace {

using httplib::Request;
using httplib::Response;
using enum httplib::Server::HandlerResponse;

/// Before routing, since the library would read a body into memory even where no route wants it.
httplib::Server::HandlerResponse refuse_others(const Request& request, Response& response) {
  if (request.path != "/healthz" && request.path != "/readyz" && request.path != "/metrics") {
    refuse(response, httplib::NotFound_404, "the paths here are /healthz, /readyz and /metrics");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.set_header("Allow", "GET, HEAD");
    refuse(response, httplib::MethodNotAllowed_405, "this path takes GET");
  } else if (request.has_header("Transfer-Encoding") ||
             request.get_header_value("Content-Length", "0") != "0") {
    refuse(response, httplib::BadRequest_400, "this path takes no body");
  } else {
    return Unhandled;
  }
  return Handled;
}

}  // namespace

void add_ops_routes(HttpServer& server, Metrics& metrics,
                    const std::function<ServerState()>& state) {
  server.set_pre_routing_handler(refuse_others);
  server.Get("/healthz", [](const Request& /*request*/, Response& response) {
    response.set_content("ok\n", "text/plain");
  });
  server.Get("/readyz", [state](const Request& /*request*/, Response& response) {
    const ServerState now = state();
    if (now.ready) return response.set_content("ok\n", "text/plain");
    refuse(response, httplib::ServiceUnavailable_503,
           now.certificates.ready ? "shutting down" : "the API server cannot trust us yet");
  });
  server.Get("/metrics", [&metrics, state](const Request& /*request*/, Response& response) {
    response.set_content(metrics.scrape(state()), "text/plain; version=0.0.4; charset=utf-8");
  });
}

}  // namespace shm_injector
