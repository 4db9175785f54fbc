#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "net/http/https_client.h"

namespace shm_injector::cluster {

/// Where the API server is, and who we are to it.
struct ApiAccess {
  std::string host;
  int port = 0;
  std::filesystem::path account_folder;  ///< Holds token, ca.crt and namespace.
  std::string namespace_name;

  /// From the variables and files that every pod gets. Throws an error that names what is missing.
  static ApiAccess in_cluster(const std::filesystem::path& account_folder);

  /// How to reach the API server, with the token as it is now.
  [[nodiscard]] HttpsClient::Options client_options() const;
};

class ApiError : public std::runtime_error {
 public:
  ApiError(int status, const std::string& message,
           std::optional<std::chrono::seconds> retry_after = {})
      : std::runtime_error(message), status_(status), retry_after_(retry_after) {}

  [[nodiscard]] bool is_not_found() const { return status_ == 404; }
  [[nodiscard]] bool is_conflict() const { return status_ == 409; }
  /// How long to stay away, if the server is too busy for the call.
  [[nodiscard]] std::optional<std::chrono::seconds> retry_after() const { return retry_after_; }

 private:
  int status_;  ///< Zero if there was no reply.
  std::optional<std::chrono::seconds> retry_after_;
};

/// The calls that read and change one object. They throw ApiError.
class Api {
 public:
  virtual ~Api() = default;

  virtual nlohmann::json get(const std::string& path) = 0;

  /// A JSON patch if `body` is an array, and otherwise a merge patch. Never server-side apply,
  /// whose field ownership breaks Helm 4's upgrades.
  virtual void patch(const std::string& path, const nlohmann::json& body) = 0;

  /// The API server's time when it last answered a `get`.
  [[nodiscard]] virtual std::optional<std::chrono::sys_seconds> server_time() const = 0;
};

/// One connection, with the token and the CA as they are now. Both rotate, so keep it briefly.
/// Each call but a watch ends within five seconds.
class ApiClient final : public Api {
 public:
  explicit ApiClient(const ApiAccess& access);

  nlohmann::json get(const std::string& path) override;
  void patch(const std::string& path, const nlohmann::json& body) override;
  [[nodiscard]] std::optional<std::chrono::sys_seconds> server_time() const override {
    return server_time_;
  }

  /// The body as it is, for a reply that is too large to hold as nlohmann::json.
  std::string get_text(const std::string& path);
  void create(const std::string& collection, const nlohmann::json& object);
  /// As `patch`, and returns the object as it is afterwards.
  nlohmann::json patched(const std::string& path, const nlohmann::json& body);

  /// Hands `take` each event of a list for about a minute. `path` has a query.
  void watch(const std::string& path, const std::function<void(std::string_view event)>& take);

  /// Ends the call that another thread is in.
  void interrupt() { client_.interrupt(); }

 private:
  HttpsClient client_;
  std::optional<std::chrono::sys_seconds> server_time_;
};

}  // namespace shm_injector::cluster
