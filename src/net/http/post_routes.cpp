#include "net/http/post_routes.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "net/http/body_budget.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

using httplib::Request;
using httplib::Response;

struct Refusal {
  int status;
  std::string_view reason;
  std::string cause;
};

const Refusal kBusy{503, "busy", "too many large requests are in progress; try again"};

std::optional<std::size_t> content_length(const Request& request) {
  const auto [first, last] = request.headers.equal_range("Content-Length");
  if (std::distance(first, last) != 1) return std::nullopt;
  const std::string& text = first->second;
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return error == std::errc() ? length : std::numeric_limits<std::size_t>::max();
}

bool is_json(std::string_view content_type) {
  return reads_as(content_type.substr(0, content_type.find(';')), "application/json");
}

std::optional<Refusal> check_headers(const Request& request, const PostRoutes& routes) {
  if (!std::ranges::contains(routes.paths, request.path)) {
    return {{404, "not-found", "this port serves only " + listed_with_and(routes.paths)}};
  }
  if (request.method != "POST") return {{405, "not-post", request.path + " takes POST"}};
  if (request.has_header("Content-Encoding")) {
    return {{415, "compressed", "a compressed body is not accepted"}};
  }
  const auto length = content_length(request);
  if (!length || request.has_header("Transfer-Encoding")) {
    return {{411, "no-length", "the request needs one Content-Length and no Transfer-Encoding"}};
  }
  if (*length > limits::kMaxBody) return {{413, "too-large", "the body is larger than 7 MiB"}};
  if (*length == 0) return {{400, routes.bad_body_reason, "the body is empty"}};
  if (!is_json(request.get_header_value("Content-Type"))) {
    return {{415, "not-json", "the Content-Type must be application/json"}};
  }
  return std::nullopt;
}

class PostHandler {
 public:
  explicit PostHandler(PostRoutes routes) : routes_(std::move(routes)) {}

  /// Returns true if the request was refused.
  bool refuse_by_headers(const Request& request, Response& response) const {
    const auto refusal = check_headers(request, routes_);
    if (refusal) send(*refusal, response);
    return refusal.has_value();
  }

  void handle(std::size_t route, const Request& request, Response& response,
              const httplib::ContentReader& read) {
    const std::size_t length = content_length(request).value();
    std::string small;
    std::optional<BodyBudget::Body> budgeted;
    if (length > limits::kSmallBody) {
      budgeted.emplace(length > limits::kLargeBody ? large_ : medium_, length);
    } else {
      small.reserve(length + limits::kBodyPadding);
    }
    bool has_room = true;
    const bool whole = read([&](const char* data, std::size_t size) {
      if (budgeted) return has_room = budgeted->append({data, size});
      small.append(data, size);
      return true;
    });
    if (!has_room) return send(kBusy, response);
    if (!whole) {
      return send({400, "cut-off", "the body is shorter than its Content-Length"}, response);
    }
    auto reply = routes_.answer(route, budgeted ? budgeted->text() : small);
    if (!reply) return send({400, routes_.bad_body_reason, reply.error()}, response);
    send(std::move(*reply), response);
  }

 private:
  void send(const Refusal& refusal, Response& response) const {
    // The API server retries a 503 only if it has this header.
    if (refusal.status == kBusy.status) response.set_header("Retry-After", "1");
    if (refusal.status == httplib::MethodNotAllowed_405) response.set_header("Allow", "POST");
    refuse(response, refusal.status, refusal.cause);
    routes_.on_refused(refusal.reason, refusal.cause);
  }

  void send(std::string reply, Response& response) {
    const std::size_t size = reply.size();
    if (size <= limits::kSmallBody)
      return response.set_content(std::move(reply), "application/json");
    // Replies are budgeted too: a small pod with many containers gets a large patch, which we must
    // hold for as long as a slow peer takes to read it.
    const auto kept = std::make_shared<BodyBudget::Body>(medium_, size);
    if (!kept->append(reply)) return send(kBusy, response);
    response.set_content_provider(
        size, "application/json",
        [kept](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
          return sink.write(kept->text().data() + offset, length);
        });
  }

  PostRoutes routes_;
  // Large bodies have a budget of their own, so that they cannot crowd out ordinary ones.
  BodyBudget medium_{limits::kMediumBodyBudget};
  BodyBudget large_{limits::kLargeBodyBudget};
};

}  // namespace

void add_post_routes(HttpServer& server, PostRoutes routes) {
  const auto paths = routes.paths;
  const auto handler = std::make_shared<PostHandler>(std::move(routes));
  server.set_expect_100_continue_handler([handler](const Request& request, Response& response) {
    return handler->refuse_by_headers(request, response) ? response.status : httplib::Continue_100;
  });
  server.set_pre_routing_handler([handler](const Request& request, Response& response) {
    using enum httplib::Server::HandlerResponse;
    return handler->refuse_by_headers(request, response) ? Handled : Unhandled;
  });
  for (std::size_t route = 0; route < paths.size(); ++route) {
    server.Post(paths[route], [handler, route](const Request& request, Response& response,
                                               const httplib::ContentReader& read) {
      handler->handle(route, request, response, read);
    });
  }
}

}  // namespace shm_injector
