#include "net/http/https_client.h"

#include <fcntl.h>
#include <httplib.h>
#include <sys/socket.h>

#include <exception>
#include <format>
#include <ranges>
#include <sstream>
#include <thread>

#include "support/descriptor.h"
#include "support/pause.h"

namespace shm_injector {
namespace {

std::optional<std::chrono::sys_seconds> date_in(const httplib::Response& response,
                                                const std::string& header) {
  std::istringstream text(response.get_header_value(header));
  std::chrono::sys_seconds date;
  if (text >> std::chrono::parse("%a, %d %b %Y %T GMT", date)) return date;
  return std::nullopt;
}

/// The header holds either a number of seconds or a date.
std::optional<std::chrono::seconds> retry_after_in(const httplib::Response& response) {
  if (const auto until = date_in(response, "Retry-After")) {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return *until - date_in(response, "Date").value_or(now);
  }
  std::istringstream text(response.get_header_value("Retry-After"));
  if (std::int64_t seconds = 0; text >> seconds) return std::chrono::seconds(seconds);
  return std::nullopt;
}

/// Shuts the socket down at the deadline, unless the thread is destroyed first. The library's own
/// timeouts start again with every byte of a handshake or of a TLS record.
std::jthread cut_at(std::chrono::steady_clock::time_point deadline, socket_t socket) {
  // The descriptor is duplicated, since the library may close its own at any time.
  return std::jthread([deadline, copy = Descriptor(fcntl(socket, F_DUPFD_CLOEXEC, 0))](
                          const std::stop_token& finished) {
    const auto left = deadline - std::chrono::steady_clock::now();
    if (pause_for(finished, std::chrono::ceil<std::chrono::milliseconds>(left))) {
      shutdown(copy.get(), SHUT_RDWR);
    }
  });
}

/// The result of `call`, or an error if the call ran past its deadline.
std::expected<httplib::Result, std::string> call_within(
    std::chrono::seconds timeout, httplib::ClientImpl& client,
    const std::function<httplib::Result()>& call) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  client.set_connection_timeout(timeout);
  client.set_read_timeout(timeout);
  client.set_write_timeout(timeout);
  // The call may use the connection that is open, or make another.
  auto cutter = client.is_socket_open() != 0 ? cut_at(deadline, client.socket()) : std::jthread();
  client.set_socket_options([&](socket_t socket) { cutter = cut_at(deadline, socket); });
  auto result = call();
  client.set_socket_options(nullptr);
  if (std::chrono::steady_clock::now() < deadline) return result;
  return std::unexpected(std::format("there was no whole reply within {}", timeout));
}

HttpsClient::Result to_reply(httplib::Result result) {
  if (!result) return std::unexpected(httplib::to_string(result.error()));
  const auto [first, last] = result->headers.equal_range("Warning");
  return {{result->status, std::move(result->reason), std::move(result->body),
           date_in(*result, "Date"), retry_after_in(*result),
           std::ranges::to<std::vector>(std::ranges::subrange(first, last) | std::views::values)}};
}

std::unique_ptr<httplib::ClientImpl> client_for(const HttpsClient::Options& options) {
  if (!options.unix_socket.empty()) {
    auto client = std::make_unique<httplib::ClientImpl>(options.unix_socket, 80);
    client->set_address_family(AF_UNIX);
    return client;
  }
  auto client = std::make_unique<httplib::SSLClient>(options.host, options.port);
  client->set_ca_cert_path(options.ca_file);
  client->enable_server_certificate_verification(options.verify_certificate);
  client->set_bearer_token_auth(options.bearer_token);
  client->set_tcp_nodelay(true);
  return client;
}

HttpsClient::Failure failure_of(const httplib::Result& result, bool had_reply) {
  using enum HttpsClient::Failure::Kind;
  if (result.error() == httplib::Error::SSLServerVerification) {
    return {kCertificate,
            X509_verify_cert_error_string(static_cast<long>(result.ssl_backend_error()))};
  }
  if (result.error() == httplib::Error::SSLServerHostnameVerification) {
    return {kCertificate, "the certificate is not for this address"};
  }
  if (had_reply) return {kCutOff, "the reply was cut off"};
  return {kConnection, httplib::to_string(result.error())};
}

}  // namespace

HttpsClient::HttpsClient(const Options& options)
    : client_(client_for(options)), timeout_(options.timeout) {
  client_->set_default_headers(
      {{"User-Agent", options.user_agent}, {"Accept", "application/json"}});
  client_->set_keep_alive(true);
}

HttpsClient::~HttpsClient() = default;

HttpsClient::Result HttpsClient::get(const std::string& path) {
  return call_within(timeout_, *client_, [&] { return client_->Get(path); }).and_then(to_reply);
}

HttpsClient::Result HttpsClient::post(const std::string& path, const std::string& body) {
  const auto call = [&] { return client_->Post(path, body, "application/json"); };
  return call_within(timeout_, *client_, call).and_then(to_reply);
}

HttpsClient::Result HttpsClient::patch(const std::string& path, const std::string& body,
                                       const char* content_type) {
  const auto call = [&] { return client_->Patch(path, body, content_type); };
  return call_within(timeout_, *client_, call).and_then(to_reply);
}

HttpsClient::Result HttpsClient::stream(const std::string& path, std::chrono::seconds timeout,
                                        const std::function<void(std::string_view)>& take) {
  bool accepted = false;
  const auto call = [&] {
    return client_->Get(
        path,
        [&](const httplib::Response& response) {
          accepted = response.status == httplib::OK_200;
          return true;
        },
        [&](const char* data, std::size_t size) {
          if (accepted) take({data, size});
          return true;
        });
  };
  return call_within(timeout, *client_, call).and_then(to_reply);
}

std::expected<void, HttpsClient::Failure> HttpsClient::download(
    const Options& options, const std::string& path,
    const std::function<void(std::string_view)>& take) {
  using enum Failure::Kind;
  const HttpsClient one_use(options);
  httplib::ClientImpl& client = *one_use.client_;
  client.set_keep_alive(false);

  int status = 0;
  std::exception_ptr thrown;
  const auto result = call_within(options.timeout, client, [&] {
    return client.Get(
        path,
        [&](const httplib::Response& response) {
          status = response.status;
          return status == httplib::OK_200;
        },
        [&](const char* data, std::size_t size) {
          // The library is not written to have exceptions pass through it.
          try {
            take({data, size});
          } catch (...) {
            thrown = std::current_exception();
          }
          return !thrown;
        });
  });
  if (thrown) std::rethrow_exception(thrown);
  if (status != 0 && status != httplib::OK_200) {
    return std::unexpected(
        Failure{kStatus, std::format("{} {}", status, httplib::status_message(status))});
  }
  if (!result) return std::unexpected(Failure{kDeadline, result.error()});
  if (*result) return {};
  return std::unexpected(failure_of(*result, status != 0));
}

void HttpsClient::set_bearer_token(const std::string& token) {
  client_->set_bearer_token_auth(token);
}

void HttpsClient::interrupt() { client_->stop(); }

}  // namespace shm_injector
