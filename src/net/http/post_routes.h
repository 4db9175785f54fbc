#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>

#include "net/http/http_server.h"

namespace shm_injector {

struct MutateHandlers {
  /// A reply, or the one-line cause for a 400.
  std::function<std::expected<std::string, std::string>(std::string_view body)> review;
  /// Told of each request that gets no reply from `review`. `reason` is a fixed code.
  std::function<void(std::string_view reason, std::string_view cause)> on_refused;
};

/// Serves POST /mutate, and refuses all else. Whatever can be refused by its headers is refused
/// unread, and bodies and replies of any size are held within a budget.
void add_mutate_route(HttpServer& server, MutateHandlers handlers);

}  // namespace shm_injector
