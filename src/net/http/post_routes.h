#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "net/http/http_server.h"

namespace shm_injector {

struct PostRoutes {
  std::vector<std::string> paths;
  /// The JSON reply to a body that was sent to `paths[route]`, or the one-line cause for a 400.
  std::function<std::expected<std::string, std::string>(std::size_t route, const std::string& body)>
      answer;
  /// Called for each request that gets no reply from `answer`. `reason` is a fixed code.
  std::function<void(std::string_view reason, std::string_view cause)> on_refused =
      [](auto /*reason*/, auto /*cause*/) {};
  /// The `reason` for a body that is empty, or that `answer` cannot read.
  std::string_view bad_body_reason;
};

/// Serves POST with a JSON body on these paths, and refuses all else. Whatever can be refused by
/// its headers is refused unread, and bodies and replies of any size are held within a budget.
void add_post_routes(HttpServer& server, PostRoutes routes);

}  // namespace shm_injector
