#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>

namespace httplib {
class SSLClient;
}

namespace shm_injector::kube {

/// Where the API server is, and who we are to it.
struct ApiAccess {
  std::string host;
  int port = 0;
  std::filesystem::path account_folder;  ///< Holds token, ca.crt and namespace.
  std::string namespace_name;

  /// From the variables and files that every pod gets. Throws an error that names what is missing.
  static ApiAccess in_cluster(const std::filesystem::path& account_folder);
};

class ApiError : public std::runtime_error {
 public:
  ApiError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  [[nodiscard]] bool is_not_found() const { return status_ == 404; }
  [[nodiscard]] bool is_conflict() const { return status_ == 409; }

 private:
  int status_;  ///< Zero if there was no reply.
};

/// One connection, with the token and the CA as they are now. Both rotate, so keep it briefly.
/// Calls throw ApiError.
class ApiClient {
 public:
  explicit ApiClient(const ApiAccess& access);
  ~ApiClient();

  nlohmann::json get(const std::string& path);

  /// A JSON patch if `body` is an array, and otherwise a merge patch. Never server-side apply,
  /// whose field ownership breaks Helm 4's upgrades.
  void patch(const std::string& path, const nlohmann::json& body);

  /// Calls `on_event` whenever the named object may have changed, for about a minute.
  void watch(const std::string& collection, const std::string& name,
             const std::function<void()>& on_event);

  /// Ends the call that another thread is in.
  void interrupt();

 private:
  std::unique_ptr<httplib::SSLClient> client_;
};

}  // namespace shm_injector::kube
