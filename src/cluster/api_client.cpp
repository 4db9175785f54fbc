#include "cluster/api_client.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <format>
#include <nlohmann/json.hpp>
#include <utility>

#include "shm_injector/text.h"
#include "support/mounted_file.h"

namespace shm_injector::cluster {
namespace {

constexpr std::chrono::seconds kCallTimeout{5};
constexpr std::chrono::seconds kWatchDuration{60};

std::string required_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value != nullptr && *value != '\0') return value;
  throw std::runtime_error(std::format("{} is not set, so this is not a pod", name));
}

std::optional<std::chrono::seconds> wait_asked_by(const HttpsClient::Reply& reply) {
  // Some limits, such as that on the rate of Events, name no time.
  constexpr std::chrono::seconds kShortest{1};
  constexpr std::chrono::seconds kLongest = std::chrono::minutes(10);
  const bool is_busy = reply.status == 429 || (reply.status >= 500 && reply.retry_after);
  if (!is_busy) return std::nullopt;
  return std::clamp(reply.retry_after.value_or(kShortest), kShortest, kLongest);
}

void check(const HttpsClient::Result& result, std::string_view method, const std::string& path) {
  if (!result) throw ApiError(0, std::format("{} {}: {}", method, path, result.error()));
  if (result->status == 200 || result->status == 201) return;
  const auto status = nlohmann::json::parse(result->body, nullptr, /*allow_exceptions=*/false);
  const bool explained = status.contains("message") && status["message"].is_string();
  throw ApiError(result->status,
                 std::format("{} {}: {} {}", method, path, result->status,
                             explained ? status["message"].get<std::string>() : result->reason),
                 wait_asked_by(*result));
}

nlohmann::json object_in(std::string_view body, std::string_view method, const std::string& path) {
  auto object = nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (object.is_object()) return object;
  // Not the parser's own error, which quotes the text: that could be a key.
  throw ApiError(0, std::format("{} {}: the reply is not JSON", method, path));
}

}  // namespace

ApiAccess ApiAccess::in_cluster(const std::filesystem::path& account_folder) {
  ApiAccess access{.host = required_variable("KUBERNETES_SERVICE_HOST"),
                   .account_folder = account_folder};
  const auto port = required_variable("KUBERNETES_SERVICE_PORT");
  if (std::from_chars(port.data(), port.data() + port.size(), access.port).ec != std::errc()) {
    throw std::runtime_error("KUBERNETES_SERVICE_PORT is not a number: " + in_quotes(port));
  }
  access.namespace_name = trimmed(read_mounted_file(account_folder / "namespace"));
  return access;
}

HttpsClient::Options ApiAccess::client_options() const {
  return {.host = host,
          .port = port,
          .ca_file = account_folder / "ca.crt",
          .bearer_token = std::string(trimmed(read_mounted_file(account_folder / "token"))),
          .user_agent = "shm-injector",  // Also our name in managedFields.
          .timeout = kCallTimeout};
}

ApiClient::ApiClient(const ApiAccess& access) : client_(access.client_options()) {}

std::string ApiClient::get_text(const std::string& path) {
  auto result = client_.get(path);
  if (result) server_time_ = result->date;
  check(result, "GET", path);
  return std::move(result->body);
}

void ApiClient::create(const std::string& collection, const nlohmann::json& object) {
  check(client_.post(collection, object.dump()), "POST", collection);
}

nlohmann::json ApiClient::get(const std::string& path) {
  return object_in(get_text(path), "GET", path);
}

void ApiClient::patch(const std::string& path, const nlohmann::json& body) { patched(path, body); }

nlohmann::json ApiClient::patched(const std::string& path, const nlohmann::json& body) {
  const char* type =
      body.is_array() ? "application/json-patch+json" : "application/merge-patch+json";
  const auto result = client_.patch(path, body.dump(), type);
  check(result, "PATCH", path);
  return object_in(result->body, "PATCH", path);
}

void ApiClient::watch(const std::string& path, const std::function<void(std::string_view)>& take) {
  std::string pending;
  const auto take_lines = [&](std::string_view bytes) {
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      take(pending.append(bytes.substr(0, end)));
      pending.clear();
      bytes.remove_prefix(end + 1);
    }
    pending += bytes;
  };
  check(client_.stream(std::format("{}&watch=true&timeoutSeconds={}", path, kWatchDuration.count()),
                       kWatchDuration + kCallTimeout, take_lines),
        "WATCH", path);
}

}  // namespace shm_injector::cluster
