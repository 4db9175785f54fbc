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
  std::string proxy_socket;  ///< That of `kubectl proxy`, which takes the place of all the above.
  std::chrono::seconds timeout{5};  ///< For each call but a watch.

  /// From the variables and files that every pod gets. Throws an error that names what is missing.
  static ApiAccess in_cluster(const std::filesystem::path& account_folder);

  /// How to reach the API server, with the token as it is now.
  [[nodiscard]] HttpsClient::Options client_options() const;
};

/// Keeps calls from the API server for as long as that asks.
struct Backoff {
  using Clock = std::chrono::steady_clock;

  Clock::duration patience{};  ///< How much longer they may wait in all, before they fail.
  Clock::time_point not_before;

  [[nodiscard]] bool is_too_long() const { return not_before > Clock::now() + patience; }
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

/// The one client of the API server: one connection, which pages, waits when it is told to, and
/// takes no error for an answer. The CA rotates, so keep it briefly.
class ApiClient final : public Api {
 public:
  struct Created {
    std::string object;
    std::vector<std::string> warnings;  ///< Printable.
  };

  /// Without a `backoff`, which must outlive this, a call that is told to wait fails.
  explicit ApiClient(const ApiAccess& access, Backoff* backoff = nullptr);

  nlohmann::json get(const std::string& path) override;
  void patch(const std::string& path, const nlohmann::json& body) override;
  [[nodiscard]] std::optional<std::chrono::sys_seconds> server_time() const override {
    return server_time_;
  }

  /// The body as it is, which need not be JSON.
  std::string get_text(const std::string& path);
  /// An object that has a name, or else the list `field`. It is valid while `parser` rests.
  JsonView get_object(const std::string& path, JsonParser& parser, std::string_view field = "");
  /// Calls `take` for each object of a list, and holds only one page at a time. Returns the list's
  /// resourceVersion.
  std::string list(const std::string& path, const std::function<void(JsonView)>& take,
                   int page_size = 500);
  /// `collection` may have a query, such as that for a dry run.
  Created create(const std::string& collection, const nlohmann::json& object);
  /// As `patch`, and returns the object as it is afterwards.
  nlohmann::json patched(const std::string& path, const nlohmann::json& body);

  /// Hands `take` each event of a list for about a minute. `path` has a query.
  void watch(const std::string& path, const std::function<void(std::string_view event)>& take);

  /// Ends the call that another thread is in.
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

/// `text` as one segment of a URL's path, or one value in its query.
std::string url_escape(std::string_view text);

}  // namespace shm_injector::cluster
