#pragma once

#include <functional>
#include <string>
#include <vector>

#include "net/http/http_server.h"

namespace shm_injector {

struct Page {
  int status = 200;
  std::string text;
  const char* content_type = "text/plain";
};

struct GetRoute {
  std::string path;
  std::function<Page()> render;
};

/// Serves GET and HEAD for these paths, and refuses all else.
void add_get_routes(HttpServer& server, const std::vector<GetRoute>& routes);

}  // namespace shm_injector
