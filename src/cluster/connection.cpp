#include "cluster/connection.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <system_error>
#include <utility>

#include "support/progress.h"

namespace shm_injector::cluster {
namespace {

constexpr std::chrono::seconds kPatienceOfTools{20};

/// A temporary folder that only its owner can enter.
struct PrivateFolder {
  std::string path = std::filesystem::temp_directory_path() / "shm-injector-XXXXXX";

  PrivateFolder() {
    if (mkdtemp(path.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make a folder in TMPDIR");
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

}  // namespace

std::string Collection::path() const { return path_of("") + (query.empty() ? "" : '?' + query); }

std::string Collection::path_of(std::string_view name) const {
  return std::format("/{}/{}{}/{}{}", group.empty() ? "api" : std::format("apis/{}", group),
                     version,
                     namespace_name.empty() ? "" : "/namespaces/" + url_escape(namespace_name),
                     resource, name.empty() ? "" : '/' + url_escape(name));
}

Connection::Connection(Kubectl kubectl) : kubectl_(std::move(kubectl)) {
  const PrivateFolder folder;
  const auto socket = folder.path + "/api";
  proxy_ = kubectl_.start_proxy(socket);
  // The folder is removed on return, and only this descriptor still reaches the socket. So nobody
  // else can connect, and no files are left behind if a signal kills us.
  socket_ = Descriptor(open(socket.c_str(), O_PATH | O_CLOEXEC));
  access_ = {.proxy_socket = std::format("/proc/self/fd/{}", socket_.get()),
             .timeout = kubectl_.deadline()};
  backoff_.patience = std::min(kPatienceOfTools, access_.timeout);
  api_.emplace(access_, &backoff_);
}

Connection::Connection(ApiAccess access) : access_(std::move(access)) {
  backoff_.patience = kPatienceOfTools;
  api_.emplace(access_, &backoff_);
}

std::string Connection::namespace_of(const Scope& scope) const {
  if (scope.all_namespaces) return "";
  return scope.namespace_name.empty() ? kubectl_.current_namespace() : scope.namespace_name;
}

void Connection::list(const Collection& collection, const ItemHandler& take,
                      std::vector<Unread>& unread) {
  const Progress progress(std::format("Reading {}", collection.resource));
  std::size_t count = 0;
  api_->list(collection.path(), [&](JsonView object) {
    try {
      take(object);
    } catch (const ShapeError& error) {
      unread.emplace_back(std::format("one of the {}", collection.resource), error.what());
    }
    if (++count % 500 == 0) progress.show(count);
  });
}

bool Connection::try_list(const Collection& collection, const ItemHandler& take,
                          std::vector<Unread>& unread) try {
  list(collection, take, unread);
  return true;
} catch (const ApiError& error) {
  unread.push_back(Unread::of(std::format("the {}", collection.resource), error));
  return false;
}

}  // namespace shm_injector::cluster
