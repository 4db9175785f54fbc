#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/api_error.h"
#include "formats/json/json_view.h"
#include "net/http/https_client.h"

namespace shm_injector::cluster {

/// Where the API server is, and who we are to it.
struct ApiAccess {
  std::string host;
  int port = 0;
  std::filesystem::path account_folder;  ///< Holds token, ca.crt and namespace.
  std::string namespace_name;
  /// The socket of `kubectl proxy`. If it is set, it replaces all the fields above.
  std::string proxy_socket;
  std::chrono::seconds timeout{5};  ///< Applies to each call except a watch.

  /// Reads the variables and files that every pod gets. Throws an error that names what is missing.
  static ApiAccess in_cluster(const std::filesystem::path& account_folder);

  /// How to reach the API server, with the token as it is now.
  [[nodiscard]] HttpsClient::Options client_options() const;
};

/// Holds calls back for as long as a busy API server has asked us to wait.
struct Backoff {
  using Clock = std::chrono::steady_clock;

  Clock::duration patience{};  ///< The total time that calls may still wait before they fail.
  Clock::time_point not_before;

  [[nodiscard]] bool is_too_long() const { return not_before > Clock::now() + patience; }
};

/// The calls that read and change one object. They throw ApiError.
class Api {
 public:
  virtual ~Api() = default;

  virtual nlohmann::json get(const std::string& path) = 0;

  /// Sends a JSON patch if `body` is an array, and otherwise a merge patch. It never uses
  /// server-side apply, whose field ownership breaks Helm 4's upgrades.
  virtual void patch(const std::string& path, const nlohmann::json& body) = 0;

  /// The API server's time when it last answered a `get`.
  [[nodiscard]] virtual std::optional<std::chrono::sys_seconds> server_time() const = 0;
};

/// The client for all calls to the API server. It uses one connection, reads lists in pages, waits
/// when it is told to, and throws on an error, even one sent as a 200. The cluster's CA can rotate,
/// so do not keep a client for long.
class ApiClient final : public Api {
 public:
  struct Created {
    std::string object;
    std::vector<std::string> warnings;  ///< Safe to print.
  };

  /// `backoff` must outlive the client. Without one, a call fails if the server asks it to wait.
  explicit ApiClient(const ApiAccess& access, Backoff* backoff = nullptr);

  nlohmann::json get(const std::string& path) override;
  void patch(const std::string& path, const nlohmann::json& body) override;
  [[nodiscard]] std::optional<std::chrono::sys_seconds> server_time() const override {
    return server_time_;
  }

  /// The body as it is, which need not be JSON.
  std::string get_text(const std::string& path);
  /// Throws unless the reply has a name or, if `field` is given, an array in that field. The result
  /// is valid until `parser` is used again.
  JsonView get_object(const std::string& path, JsonParser& parser, std::string_view field = "");
  /// Calls `take` for each object of a list, and holds only one page at a time. Returns the list's
  /// resourceVersion.
  std::string list(const std::string& path, const std::function<void(JsonView)>& take,
                   int page_size = 500);
  /// `collection` is a path. It may have a query, for example to ask for a dry run.
  Created create(const std::string& collection, const nlohmann::json& object);
  /// Like `patch`, but returns the patched object.
  nlohmann::json patched(const std::string& path, const nlohmann::json& body);

  /// Watches a list for about a minute, and calls `take` for each event. `path` must have a query.
  void watch(const std::string& path, const std::function<void(std::string_view event)>& take);

  /// Aborts a call that another thread is making.
  void interrupt() { client_.interrupt(); }

 private:
  HttpsClient::Reply call(std::string_view method, const std::string& path,
                          const std::function<HttpsClient::Result()>& send);

  ApiAccess access_;
  Backoff own_backoff_;
  Backoff* backoff_;
  HttpsClient client_;
  std::optional<std::chrono::sys_seconds> server_time_;
};

/// Escapes `text` for use as one segment of a URL's path, or as one value in its query.
std::string url_escape(std::string_view text);

}  // namespace shm_injector::cluster
