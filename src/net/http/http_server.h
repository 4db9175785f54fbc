#pragma once

#include <httplib.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "net/http/listen_address.h"
#include "net/http/open_connections.h"
#include "net/http/server_limits.h"

namespace shm_injector {

/// Ends an exchange with a status and a one-line cause. The connection then closes.
void refuse(httplib::Response& response, int status, std::string_view cause);

/// Runs cpp-httplib's parsing and routing over our own connections. Each connection has a thread,
/// up to a cap past which idle connections give way to new ones. Each whole transfer has a
/// deadline, and the server can stop without losing a request.
class HttpServer final : public httplib::Server {
 public:
  struct Options {
    SSL_CTX* tls = nullptr;  ///< Null for plain HTTP.
    std::size_t max_connections = limits::kDefaultMaxConnections;
    std::chrono::seconds idle_timeout = limits::kIdleTimeout;
    /// At the cap, idle connections with this User-Agent are closed after other idle ones.
    std::optional<std::string> favoured_user_agent;
    /// Called for each connection that we end against the peer's will. `reason` is a fixed code.
    std::function<void(std::string_view reason, std::string_view cause)> on_refused =
        [](auto /*reason*/, auto /*cause*/) {};
  };

  explicit HttpServer(Options options);
  /// Cuts any connection that is still open.
  ~HttpServer() override;

  /// Binds, and accepts on a thread of its own. Returns the address with its actual port.
  ListenAddress start(ListenAddress address);

  /// From now on every reply ends its connection. Idle connections stay open, since a request may
  /// already be on its way over one.
  void begin_draining() { draining_ = true; }
  void stop_accepting();

  /// Whether the server stopped accepting connections without being asked to.
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] std::size_t open_connections() const { return connections_.size(); }

 private:
  bool process_and_close_socket(socket_t socket) override;
  void serve(Connection& connection);
  void report_fault(Connection& connection) const;
  void finish_reply(httplib::Response& response) const;
  int bind_port(const std::string& host, int port);

  Options options_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> failed_ = false;
  OpenConnections connections_;
  std::once_flag stopped_;
  std::jthread acceptor_;
};

}  // namespace shm_injector
