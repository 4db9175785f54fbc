#include "net/http/https_client.h"

#include <httplib.h>

#include <sstream>

namespace shm_injector {
namespace {

std::optional<std::chrono::sys_seconds> date_of(const httplib::Response& response) {
  std::istringstream header(response.get_header_value("Date"));
  std::chrono::sys_seconds date;
  if (header >> std::chrono::parse("%a, %d %b %Y %T GMT", date)) return date;
  return std::nullopt;
}

HttpsClient::Result to_result(httplib::Result result) {
  if (!result) return std::unexpected(httplib::to_string(result.error()));
  return {{result->status, std::move(result->reason), std::move(result->body), date_of(*result)}};
}

}  // namespace

HttpsClient::HttpsClient(const Options& options)
    : client_(std::make_unique<httplib::SSLClient>(options.host, options.port)) {
  client_->set_ca_cert_path(options.ca_file);
  client_->set_bearer_token_auth(options.bearer_token);
  client_->set_default_headers(
      {{"User-Agent", options.user_agent}, {"Accept", "application/json"}});
  client_->set_keep_alive(true);
  client_->set_tcp_nodelay(true);
  client_->set_connection_timeout(options.timeout);
  client_->set_read_timeout(options.timeout);
  client_->set_write_timeout(options.timeout);
}

HttpsClient::~HttpsClient() = default;

HttpsClient::Result HttpsClient::get(const std::string& path) {
  return to_result(client_->Get(path));
}

HttpsClient::Result HttpsClient::patch(const std::string& path, const std::string& body,
                                       const char* content_type) {
  return to_result(client_->Patch(path, body, content_type));
}

HttpsClient::Result HttpsClient::stream(const std::string& path, std::chrono::seconds longest_pause,
                                        const std::function<void(std::string_view)>& take) {
  client_->set_read_timeout(longest_pause);
  bool accepted = false;
  return to_result(client_->Get(
      path,
      [&](const httplib::Response& response) {
        accepted = response.status == httplib::OK_200;
        return true;
      },
      [&](const char* data, std::size_t size) {
        if (accepted) take({data, size});
        return true;
      }));
}

void HttpsClient::interrupt() { client_->stop(); }

}  // namespace shm_injector
