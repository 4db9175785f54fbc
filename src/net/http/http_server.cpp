#include "net/http/http_server.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <format>
#include <locale>
#include <optional>
#include <system_error>
#include <utility>

#include "net/http/connection.h"
#include "net/http/connection_threads.h"
#include "support/log.h"

namespace shm_injector {
namespace {

/// The library gives its hooks no way to reach the stream, but runs them on the stream's thread.
thread_local Connection* current_connection = nullptr;

/// The library's default is SO_REUSEPORT, with which a second server would silently share the port.
void reuse_address(socket_t socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

/// Fills the locale's character cache before any connection starts. libstdc++ fills it with no
/// lock, and cpp-httplib uses it on each thread to compile a regex.
void fill_character_cache() {
  const auto& characters = std::use_facet<std::ctype<char>>(std::locale());
  for (int c = 0; c <= UCHAR_MAX; ++c) characters.narrow(static_cast<char>(c), '\0');
}

/// Parsed headers take three times their size, for as long as the body takes to arrive.
void drop_unused_headers(httplib::Request& request) {
  static const std::array<std::string, 6> used = {"Connection",     "Content-Encoding",
                                                  "Content-Length", "Content-Type",
                                                  "Expect",         "Transfer-Encoding"};
  const auto same_name = request.headers.key_eq();
  std::erase_if(request.headers, [&](const auto& header) {
    return std::ranges::none_of(used,
                                [&](const auto& name) { return same_name(name, header.first); });
  });
}

struct FaultRefusal {
  std::string_view reason;
  int status;  ///< Zero where there is no way to reply.
  std::string_view cause;
};

std::optional<FaultRefusal> refusal_for(const Connection& connection) {
  using enum Connection::Fault;
  switch (connection.fault()) {
    case kNone: return std::nullopt;
    case kHandshake: return {{"handshake", 0, connection.fault_detail()}};
    case kSilent: return {{"too-slow", 0, "the TLS handshake did not finish by its deadline"}};
    case kTooSlow: return {{"too-slow", 408, "the transfer did not finish by its deadline"}};
    case kNotTls: return {{"not-tls", 400, "this port speaks HTTPS, not plain HTTP"}};
    case kHeadersTooLarge:
      return {{"headers-too-large", 431, "the request line or the headers are too long"}};
    case kEvicted:
      return {{"evicted", 0, "an idle or stalled connection was closed for a new one"}};
  }
  std::unreachable();
}

/// Gives a refusal its cause. The library has only seen a read fail, and would send no body.
void explain_refusal(const httplib::Request& /*request*/, httplib::Response& response) {
  if (const auto refusal = refusal_for(*current_connection); refusal && refusal->status != 0) {
    refuse(response, refusal->status, refusal->cause);
  } else if (response.body.empty()) {
    refuse(response, response.status, "the request is not valid HTTP/1.1");
  }
}

void answer_exception(const httplib::Request& /*request*/, httplib::Response& response,
                      const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    log::error("a request failed", {{"cause", error.what()}});
  }
  refuse(response, httplib::InternalServerError_500, "the server failed; its log has the cause");
}

/// Replies directly, for a fault that came before the library had a request to answer.
void send_refusal(Connection& connection, const FaultRefusal& refusal) {
  connection.begin_reply();
  connection.write(
      std::format("HTTP/1.1 {} {}\r\nConnection: close\r\nContent-Type: "
                  "text/plain\r\nContent-Length: {}\r\n\r\n{}\n",
                  refusal.status, httplib::status_message(refusal.status), refusal.cause.size() + 1,
                  refusal.cause));
}

}  // namespace

void refuse(httplib::Response& response, int status, std::string_view cause) {
  response.status = status;
  response.set_content(std::string(cause) + '\n', "text/plain");
}

HttpServer::HttpServer(Options options) : options_(std::move(options)) {
  fill_character_cache();
  new_task_queue = [this] {
    return new ConnectionThreads(
        options_.max_connections, [this] { return connections_.evict_one(); },
        [this] {
          options_.on_refused("too-many", "the cap on connections is reached, and all are busy");
        });
  };
  set_tcp_nodelay(true);
  set_ipv6_v6only(false);
  set_socket_options(reuse_address);
  set_payload_max_length(limits::kMaxBody);
  set_error_handler(explain_refusal);
  set_exception_handler(answer_exception);
  set_post_routing_handler(
      [this](const auto& /*request*/, auto& response) { finish_reply(response); });
}

HttpServer::~HttpServer() {
  stop_accepting();
  connections_.cut_all();
}

ListenAddress HttpServer::start(ListenAddress address) {
  errno = 0;
  int port = bind_port(address.host.empty() ? "::" : address.host, address.port);
  // A node may have IPv6 turned off.
  if (port < 0 && address.host.empty()) port = bind_port("0.0.0.0", address.port);
  if (port < 0) {
    throw std::runtime_error(
        std::format("cannot listen on {}: {}", address.text(),
                    errno == 0 ? "the host is unknown" : std::generic_category().message(errno)));
  }
  acceptor_ = std::jthread([this] { failed_ = !listen_after_bind(); });
  // A stop that came before the server was running would be lost.
  wait_until_ready();
  address.port = port;
  return address;
}

void HttpServer::stop_accepting() {
  std::call_once(stopped_, [this] { stop(); });
}

int HttpServer::bind_port(const std::string& host, int port) {
  // A failed bind marks the server as not to be used again, and a stop clears the mark.
  stop();
  if (port == 0) return bind_to_any_port(host);
  return bind_to_port(host, port) ? port : -1;
}

bool HttpServer::process_and_close_socket(socket_t socket) {
  Connection connection(socket);
  connections_.add(connection);
  current_connection = &connection;
  try {
    if (options_.tls == nullptr || connection.shake_hands(options_.tls)) serve(connection);
    report_fault(connection);
    connection.linger();
  } catch (const std::exception& error) {
    log::error("a connection failed", {{"cause", error.what()}});
  }
  current_connection = nullptr;
  connections_.remove(connection);
  ::close(socket);
  return true;
}

void HttpServer::serve(Connection& connection) {
  const std::function<void(httplib::Request&)> on_headers = [&](httplib::Request& request) {
    connection.end_of_headers();
    request.ranges.clear();
    if (request.get_header_value("User-Agent") == options_.favoured_user_agent)
      connection.mark_as_favoured();
    drop_unused_headers(request);
  };
  bool peer_is_done = false;
  for (std::size_t count = 1; !peer_is_done && connection.is_reading(); ++count) {
    const bool is_last = count == limits::kRequestsPerConnection;
    if (!connection.await_request(options_.idle_timeout) ||
        !process_request(connection, "", 0, "", 0, is_last, peer_is_done, on_headers)) {
      return;
    }
  }
}

void HttpServer::finish_reply(httplib::Response& response) const {
  Connection& connection = *current_connection;
  connection.begin_reply();
  if (response.status == httplib::OK_200) connection.mark_as_served();
  response.headers.erase("Keep-Alive");
  if (draining_ && !response.has_header("Connection")) response.set_header("Connection", "close");
  if (response.has_header("Connection")) connection.stop_reading();
}

void HttpServer::report_fault(Connection& connection) const {
  const auto refusal = refusal_for(connection);
  if (!refusal) return;
  options_.on_refused(refusal->reason, refusal->cause);
  if (refusal->status != 0 && !connection.has_replied()) send_refusal(connection, *refusal);
}

}  // namespace shm_injector
