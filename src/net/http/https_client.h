#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace httplib {
class ClientImpl;
}

namespace shm_injector {

/// One HTTPS connection that exchanges JSON, kept open between calls.
class HttpsClient {
 public:
  struct Options {
    std::string host;
    int port = 0;
    std::filesystem::path ca_file;
    std::string bearer_token;
    std::string user_agent;
    std::chrono::seconds timeout{5};  ///< Covers a whole call, from connecting to the last byte.
    bool verify_certificate = true;
    std::string unix_socket;  ///< If it is set, the connection goes there and has no TLS.
  };

  struct Reply {
    int status = 0;
    std::string reason;
    std::string body;
    std::optional<std::chrono::sys_seconds> date;  ///< The server's time, if it gave one.
    std::optional<std::chrono::seconds> retry_after;
    std::vector<std::string> warnings;  ///< Each Warning header.
  };

  /// The error says why there was no reply.
  using Result = std::expected<Reply, std::string>;

  struct Failure {
    enum class Kind : std::uint8_t { kConnection, kCertificate, kDeadline, kStatus, kCutOff };

    Kind kind = Kind::kConnection;
    std::string cause;
  };

  /// One GET over a connection of its own, from a server that may misbehave. `take` gets the body
  /// of a 200 as it arrives, and may end the call by throwing.
  static std::expected<void, Failure> download(const Options& options, const std::string& path,
                                               const std::function<void(std::string_view)>& take);

  explicit HttpsClient(const Options& options);
  ~HttpsClient();

  void set_bearer_token(const std::string& token);

  Result get(const std::string& path);
  Result post(const std::string& path, const std::string& body);
  Result patch(const std::string& path, const std::string& body, const char* content_type);

  /// Hands `take` the body of a 200 as it arrives, with a `timeout` of its own.
  Result stream(const std::string& path, std::chrono::seconds timeout,
                const std::function<void(std::string_view)>& take);

  /// Ends the call that another thread is in.
  void interrupt();

 private:
  std::unique_ptr<httplib::ClientImpl> client_;
  std::chrono::seconds timeout_;
};

}  // namespace shm_injector
