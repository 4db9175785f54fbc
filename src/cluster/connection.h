#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/api_client.h"
#include "cluster/kubectl.h"
#include "cluster/unread.h"
#include "support/descriptor.h"

namespace shm_injector::cluster {

/// The objects of one kind, in one namespace or in all.
struct Collection {
  std::string_view resource;
  std::string namespace_name;
  std::string query;
  std::string_view group;
  std::string_view version = "v1";

  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string path_of(std::string_view name) const;
};

struct Scope {
  std::string namespace_name;  ///< Empty for kubectl's current namespace.
  bool all_namespaces = false;
};

/// A tool's connection to a cluster. Our own client talks through `kubectl proxy`, on a socket
/// whose file is removed so that no other process can open it and use the user's credentials.
class Connection {
 public:
  using ItemHandler = std::function<void(JsonView)>;

  explicit Connection(Kubectl kubectl);
  /// Connects from within a pod, which has no kubectl.
  explicit Connection(ApiAccess access);

  [[nodiscard]] const Kubectl& kubectl() const { return kubectl_; }
  /// Lets another thread make a client of its own.
  [[nodiscard]] const ApiAccess& access() const { return access_; }
  ApiClient& api() { return *api_; }

  /// The namespace that `scope` names, or empty for all namespaces.
  [[nodiscard]] std::string namespace_of(const Scope& scope) const;

  /// Throws ApiError. An object that `take` cannot read is added to `unread`.
  void list(const Collection& collection, const ItemHandler& take, std::vector<Unread>& unread);
  /// Like `list`, but a failed call is also added to `unread`, and the result is then false.
  bool try_list(const Collection& collection, const ItemHandler& take, std::vector<Unread>& unread);

 private:
  Kubectl kubectl_;
  std::unique_ptr<BackgroundProcess> proxy_;
  Descriptor socket_;
  ApiAccess access_;
  Backoff backoff_;
  std::optional<ApiClient> api_;
};

}  // namespace shm_injector::cluster
