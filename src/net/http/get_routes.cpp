#include "net/http/get_routes.h"

#include <algorithm>

#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using httplib::Request;
using httplib::Response;
using enum httplib::Server::HandlerResponse;

/// This runs before routing, since the library would read a body into memory even where no route
/// wants it.
httplib::Server::HandlerResponse refuse_others(const std::vector<std::string>& paths,
                                               const Request& request, Response& response) {
  if (!std::ranges::contains(paths, request.path)) {
    refuse(response, httplib::NotFound_404, "the paths here are " + listed_with_and(paths));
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

void add_get_routes(HttpServer& server, const std::vector<GetRoute>& routes) {
  std::vector<std::string> paths;
  for (const auto& [path, render] : routes) {
    paths.push_back(path);
    server.Get(path, [render](const Request& /*request*/, Response& response) {
      Page page = render();
      response.status = page.status;
      response.set_content(std::move(page.text), page.content_type);
    });
  }
  server.set_pre_routing_handler(std::bind_front(refuse_others, std::move(paths)));
}

}  // namespace shm_injector
