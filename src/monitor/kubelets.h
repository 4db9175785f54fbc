#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/api_client.h"
#include "cluster/kubelet_summary.h"
#include "monitor/monitor.h"

namespace shm_injector::monitor {

/// How long a round waits for a busy API server: once to list the nodes, and again to write Events.
inline constexpr std::chrono::seconds kPatience{20};

struct Node {
  std::string name;
  std::string address;  ///< Empty if the node has reported none.
  int port = 0;
};

/// Throws std::runtime_error.
std::vector<Node> list_nodes(const cluster::ApiAccess& access, cluster::Backoff& backoff);

enum class Fault : std::uint8_t { kUnreachable, kCertificate, kTimeout, kRefused, kBadReply };

/// In the order of Fault.
inline constexpr std::array<std::string_view, 5> kFaultCodes = {"unreachable", "certificate",
                                                                "timeout", "refused", "bad-reply"};

struct SilentNode {
  std::string name;
  Fault fault = Fault::kUnreachable;
  std::string cause;
};

/// What one round found.
struct Round {
  /// Holds only memory volumes, sorted by namespace, pod and volume name, with no duplicates.
  std::vector<cluster::VolumeFigure> volumes;
  std::size_t answered_nodes = 0;
  std::vector<SilentNode> silent_nodes;
};

/// Asks each node's kubelet. If one fails, only that node's figures are missing.
Round ask_kubelets(const std::vector<Node>& nodes, const cluster::ApiAccess& access,
                   const KubeletOptions& options);

}  // namespace shm_injector::monitor
