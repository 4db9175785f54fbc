#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <shared_mutex>
#include <string>

#include "cluster/watcher.h"
#include "formats/json/json_view.h"
#include "shm_injector/mps.h"
#include "support/log.h"

namespace shm_injector {

/// Keeps a copy of the nodes that share GPUs by MPS, so that no review waits for the API server.
/// While that server cannot be reached, the last copy stays in force. It asks for the nodes by
/// label, so in most clusters the list is empty.
class NodeWatch {
 public:
  explicit NodeWatch(const cluster::ApiAccess& access);

  /// Whether the nodes are known, or have taken so long that serving is better than waiting.
  [[nodiscard]] bool is_settled() const;

  /// The value for `Workload::mps_node`.
  [[nodiscard]] std::string find_for(const Workload& workload) const;

 private:
  /// The nodes that match one label query.
  class List {
   public:
    List(const cluster::ApiAccess& access, const std::string& query);

    [[nodiscard]] bool was_read() const { return was_read_; }
    [[nodiscard]] std::string find_for(const Workload& workload) const;

   private:
    void follow(cluster::ApiClient& client);
    void read_all(cluster::ApiClient& client);
    void take_event(JsonView event);

    std::string path_;
    /// The resourceVersion from which the watch resumes. Empty if the nodes must be listed first.
    std::string version_;
    log::Throttle complaints_{std::chrono::minutes(1)};
    std::atomic<bool> was_read_ = false;
    mutable std::shared_mutex mutex_;
    mps::Nodes nodes_;
    cluster::Watcher watcher_;
  };

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::array<List, 2> lists_;
};

}  // namespace shm_injector
