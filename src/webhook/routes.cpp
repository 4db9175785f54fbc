#include "webhook/routes.h"

namespace shm_injector {
namespace {

Page readiness(const ServerState& state) {
  if (state.why_not_ready.empty()) return {.text = "ok\n"};
  return {503, std::string(state.why_not_ready) + '\n'};
}

}  // namespace

PostRoutes review_routes(Reviewer& reviewer, decltype(PostRoutes::on_refused) on_refused) {
  return {
      .paths = {"/mutate", "/mutate/auto", "/mutate/all"},  // In the order of kLevels.
      .answer = [&reviewer](std::size_t route,
                            const auto& body) { return reviewer.review(kLevels.at(route), body); },
      .on_refused = std::move(on_refused),
      .bad_body_reason = "bad-review"};
}

std::vector<GetRoute> ops_routes(Metrics& metrics, const std::function<ServerState()>& state) {
  const auto scrape = [&metrics, state] {
    return Page{.text = metrics.scrape(state()),
                .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  };
  return {{"/healthz", [] { return Page{.text = "ok\n"}; }},
          {"/readyz", [state] { return readiness(state()); }},
          {"/metrics", scrape}};
}

}  // namespace shm_injector
