#include "cluster/api_client.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <format>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>
#include <thread>
#include <utility>

#include "shm_injector/text.h"
#include "support/mounted_file.h"

namespace shm_injector::cluster {
namespace {

constexpr std::chrono::seconds kWatchDuration{60};

std::string required_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value != nullptr && *value != '\0') return value;
  throw std::runtime_error(std::format("{} is not set, so this is not a pod", name));
}

std::optional<std::chrono::seconds> wait_asked_by(const HttpsClient::Reply& reply) {
  // Some rate limits, such as the one on Events, send no Retry-After.
  constexpr std::chrono::seconds kShortest{1};
  constexpr std::chrono::seconds kLongest = std::chrono::minutes(10);
  const bool is_busy = reply.status == 429 || (reply.status >= 500 && reply.retry_after);
  if (!is_busy) return std::nullopt;
  return std::clamp(reply.retry_after.value_or(kShortest), kShortest, kLongest);
}

ApiError error_in(const HttpsClient::Reply& reply, std::string_view call) {
  const auto status = nlohmann::json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (status.contains("message") && status["message"].is_string())
    return {reply.status, status["message"].get<std::string>(), call};
  // Proxies and login plugins answer in plain text or HTML.
  const bool is_plain_text =
      !status.is_structured() && !trimmed(reply.body).empty() && !reply.body.starts_with('<');
  return {reply.status, is_plain_text ? reply.body : reply.reason, call};
}

/// Throws unless `body` is an object that passes `is_expected`. Some gateways send errors as a 200.
JsonView read_reply(JsonParser& parser, const std::string& body, const std::string& path,
                    auto is_expected) {
  const auto object = parser.parse(body);
  // The parser's own error is not used, since it quotes the text, which could be a private key.
  if (!object || !object->is_object()) throw ApiError(0, "the reply is not JSON", path);
  try {
    if (is_expected(*object)) return *object;
    throw ShapeError((*object)["message"].scalar_text());
  } catch (const ShapeError& error) {
    const std::string_view says = error.what();
    throw ApiError(
        0, std::format("the reply is not what was asked for{}{}", says.empty() ? "" : ": ", says),
        path);
  }
}

std::string named_object(std::string body, const std::string& path) {
  JsonParser parser;
  read_reply(parser, body, path,
             [](JsonView object) { return object["metadata"]["name"].present(); });
  return body;
}

/// The text of a Warning header, which has the form `299 - "TEXT"`.
std::string warning_in(const std::string& header) {
  std::string text;
  std::istringstream(header.substr(std::min(header.find('"'), header.size()))) >> std::quoted(text);
  return shown_cause(text);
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
          .bearer_token = proxy_socket.empty()
                              ? std::string(trimmed(read_mounted_file(account_folder / "token")))
                              : "",
          .user_agent = "shm-injector",  // Also our name in managedFields.
          .timeout = timeout,
          .unix_socket = proxy_socket};
}

ApiClient::ApiClient(const ApiAccess& access, Backoff* backoff)
    : access_(access),
      backoff_(backoff != nullptr ? backoff : &own_backoff_),
      client_(access.client_options()) {}

HttpsClient::Reply ApiClient::call(std::string_view method, const std::string& path,
                                   const std::function<HttpsClient::Result()>& send) {
  using Clock = Backoff::Clock;
  const auto name = std::format("{} {}", method, path);
  if (backoff_->is_too_long())
    throw ApiError(0, "the API server is busy, and has asked us to wait", name);
  for (bool has_new_token = false;;) {
    backoff_->patience -= std::max(backoff_->not_before, Clock::now()) - Clock::now();
    backoff_->patience = std::max(backoff_->patience, {});
    std::this_thread::sleep_until(backoff_->not_before);
    auto reply = send();
    if (!reply) throw ApiError(0, reply.error(), name);
    if (reply->status >= 200 && reply->status < 300) return *std::move(reply);
    if (reply->status == 401 && !std::exchange(has_new_token, true)) {
      // The token may have rotated, so read it again. kubectl refreshes its own token on a 401.
      client_.set_bearer_token(access_.client_options().bearer_token);
      continue;
    }
    const auto wait = wait_asked_by(*reply);
    if (wait) backoff_->not_before = Clock::now() + *wait;
    if (!wait || backoff_->is_too_long()) throw error_in(*reply, name);
  }
}

std::string ApiClient::get_text(const std::string& path) {
  const auto send = [&] {
    auto reply = client_.get(path);
    if (reply) server_time_ = reply->date;
    return reply;
  };
  return call("GET", path, send).body;
}

JsonView ApiClient::get_object(const std::string& path, JsonParser& parser,
                               std::string_view field) {
  return read_reply(parser, get_text(path), path, [&](JsonView object) {
    return field.empty() ? object["metadata"]["name"].present() : object[field].is_array();
  });
}

std::string ApiClient::list(const std::string& path, const std::function<void(JsonView)>& take,
                            int page_size) {
  const auto is_list = [](JsonView list) {
    return list["items"].is_array() && list["metadata"].is_object();
  };
  JsonParser parser;
  for (std::string next;;) {
    const auto page = read_reply(
        parser,
        get_text(std::format("{}{}limit={}&continue={}", path, path.contains('?') ? '&' : '?',
                             page_size, url_escape(next))),
        path, is_list);
    page["items"].for_each_item(std::cref(take));
    next = page["metadata"]["continue"].scalar_text();
    if (next.empty()) return page["metadata"]["resourceVersion"].scalar_text();
  }
}

ApiClient::Created ApiClient::create(const std::string& collection, const nlohmann::json& object) {
  auto reply = call("POST", collection, [&] { return client_.post(collection, object.dump()); });
  return {named_object(std::move(reply.body), collection),
          std::ranges::to<std::vector>(reply.warnings | std::views::transform(warning_in))};
}

nlohmann::json ApiClient::get(const std::string& path) {
  return nlohmann::json::parse(named_object(get_text(path), path));
}

void ApiClient::patch(const std::string& path, const nlohmann::json& body) { patched(path, body); }

nlohmann::json ApiClient::patched(const std::string& path, const nlohmann::json& body) {
  const char* type =
      body.is_array() ? "application/json-patch+json" : "application/merge-patch+json";
  const auto send = [&] { return client_.patch(path, body.dump(), type); };
  return nlohmann::json::parse(named_object(call("PATCH", path, send).body, path));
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
  const auto watched = std::format("{}&watch=true&timeoutSeconds={}", path, kWatchDuration.count());
  call("WATCH", path,
       [&] { return client_.stream(watched, kWatchDuration + access_.timeout, take_lines); });
}

std::string url_escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || c == '-' || c == '_';
    escaped += is_plain ? std::string(1, c) : std::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace shm_injector::cluster
