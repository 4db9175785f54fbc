#include "cluster/api_client.h"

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

void check(const HttpsClient::Result& result, std::string_view method, const std::string& path) {
  if (!result) throw ApiError(0, std::format("{} {}: {}", method, path, result.error()));
  if (result->status == 200 || result->status == 201) return;
  const auto status = nlohmann::json::parse(result->body, nullptr, /*allow_exceptions=*/false);
  const bool explained = status.contains("message") && status["message"].is_string();
  throw ApiError(result->status,
                 std::format("{} {}: {} {}", method, path, result->status,
                             explained ? status["message"].get<std::string>() : result->reason));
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
  auto object = nlohmann::json::parse(get_text(path), nullptr, /*allow_exceptions=*/false);
  // Not the parser's own error, which quotes the text: that could be a key.
  if (!object.is_object()) throw ApiError(0, std::format("GET {}: the reply is not JSON", path));
  return object;
}

void ApiClient::patch(const std::string& path, const nlohmann::json& body) {
  const char* type =
      body.is_array() ? "application/json-patch+json" : "application/merge-patch+json";
  check(client_.patch(path, body.dump(), type), "PATCH", path);
}

void ApiClient::watch(const std::string& collection, const std::string& name,
                      const std::function<void()>& on_event) {
  // RBAC by name allows a watch only with this field selector.
  const auto path = std::format("{}?watch=true&fieldSelector=metadata.name%3D{}&timeoutSeconds={}",
                                collection, name, kWatchDuration.count());
  check(client_.stream(path, kWatchDuration + kCallTimeout, [&](auto /*bytes*/) { on_event(); }),
        "WATCH", collection);
}

}  // namespace shm_injector::cluster
