#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/item_splitter.h"
#include "formats/json/json_view.h"
#include "support/usage.h"

namespace shm_injector::cluster {

inline constexpr std::string_view kSummaryPath = "/stats/summary";

/// What a kubelet reports about one volume. The names hold only characters that Kubernetes allows
/// in names, so they need no escaping in a path, a label or a log.
struct VolumeFigure {
  std::string namespace_name;
  std::string pod;
  std::string uid;
  std::string volume;
  /// Worked out from the free space, since `usedBytes` misses unlinked files, such as PyTorch's.
  Usage usage;
  std::optional<std::chrono::sys_seconds> measured;
  std::optional<std::chrono::sys_seconds> pod_started;
  /// The largest memory limit of any container. It is unset if the pod as a whole has no limit.
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> node_memory;
  /// The summary does not name a volume's medium. This is set for a PersistentVolumeClaim, and for
  /// a volume whose capacity equals that of one of the node's disks or exceeds the node's memory.
  bool is_on_disk = false;
  /// The largest resident memory of any one container, which does not count files.
  std::optional<Bytes> process_memory;
  /// The part of the usage that no running container is charged for, as an earlier run wrote it.
  Bytes left_over = 0;
  /// Whether a container started recently, and well after its pod did. The summary has no restart
  /// count, so this is its only sign of a crash loop.
  bool seems_to_restart = false;
};

/// Reads a kubelet's summary a pod at a time, so that a reply of any size takes little memory.
/// Errors are std::runtime_error. Several threads may each use a reader at once.
class SummaryReader {
 public:
  static constexpr std::size_t kMaxBytes = 64 * kMi;
  /// The limit for the part about one pod, or about the node. An ordinary part takes 4 KiB.
  static constexpr std::size_t kMaxPartBytes = 256 * kKi;
  static constexpr std::size_t kMaxVolumes = 2000;

  /// `is_wanted` chooses volumes by their name.
  explicit SummaryReader(std::function<bool(std::string_view)> is_wanted);
  SummaryReader(const SummaryReader&) = delete;
  SummaryReader& operator=(const SummaryReader&) = delete;

  /// Takes the next bytes. The input may be split at any point.
  void feed(std::string_view bytes);

  /// Leaves out a volume whose figures are missing or impossible.
  std::vector<VolumeFigure> finish() &&;

 private:
  void take(const ItemSplitter::Piece& piece);
  void read_pod(JsonView pod);
  void read_node(JsonView summary);

  std::function<bool(std::string_view)> is_wanted_;
  std::vector<VolumeFigure> figures_;
  std::string outline_;  ///< The summary without its pods.
  std::size_t bytes_read_ = 0;
  ItemSplitter splitter_;
};

}  // namespace shm_injector::cluster
