#include "monitor/kubelets.h"

#include <algorithm>
#include <expected>
#include <format>
#include <iterator>
#include <mutex>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cluster/object_readers.h"
#include "shm_injector/platforms.h"
#include "shm_injector/text.h"
#include "support/parallel.h"

namespace shm_injector::monitor {
namespace {

using cluster::VolumeFigure;

Node read_node(JsonView object) {
  const auto status = object["status"];
  const auto port = parse_quantity(status["daemonEndpoints"]["kubeletEndpoint"]["Port"].json());
  Node node{.name = cluster::name_in(object["metadata"]["name"]),
            .port = static_cast<int>(port.value_or(0))};
  for (const std::string_view type :
       {"InternalIP", "InternalDNS", "ExternalIP", "ExternalDNS", "Hostname"}) {
    status["addresses"].for_each_item([&](JsonView address) {
      if (node.address.empty() && address["type"].string() == type) {
        node.address = cluster::name_in(address["address"]);
      }
    });
  }
  return node;
}

Fault fault_of(HttpsClient::Failure::Kind kind) {
  using enum HttpsClient::Failure::Kind;
  switch (kind) {
    case kConnection: return Fault::kUnreachable;
    case kCertificate: return Fault::kCertificate;
    case kDeadline: return Fault::kTimeout;
    case kStatus: return Fault::kRefused;
    case kCutOff: return Fault::kBadReply;
  }
  std::unreachable();
}

std::expected<std::vector<VolumeFigure>, SilentNode> ask(const Node& node,
                                                         HttpsClient::Options client,
                                                         const KubeletOptions& options) {
  const auto silent = [&](Fault fault, std::string cause) {
    return std::unexpected(SilentNode{node.name, fault, std::move(cause)});
  };
  if (node.address.empty() || node.port == 0) {
    return silent(Fault::kUnreachable, "the node has not reported its kubelet's address and port");
  }
  client.host = node.address;
  client.port = node.port;
  cluster::SummaryReader reader([&](std::string_view name) {
    return is_our_volume_name(name) || any_glob_matches(options.volume_names, name);
  });
  try {
    const auto result = HttpsClient::download(client, std::string(cluster::kSummaryPath),
                                              [&](std::string_view bytes) { reader.feed(bytes); });
    if (!result) return silent(fault_of(result.error().kind), result.error().cause);
    auto volumes = std::move(reader).finish();
    std::erase_if(volumes, [](const VolumeFigure& volume) { return volume.is_on_disk; });
    return volumes;
  } catch (const std::runtime_error& error) {
    return silent(Fault::kBadReply, std::format("the reply cannot be read: {}", error.what()));
  }
}

/// While a pod is replaced by one of the same name, both may be reported. The newer one counts.
void sort_and_keep_newest(std::vector<VolumeFigure>& volumes) {
  const auto names = [](const VolumeFigure& each) {
    return std::tie(each.namespace_name, each.pod, each.volume);
  };
  std::ranges::sort(volumes, [&](const auto& a, const auto& b) {
    return std::pair(names(a), b.pod_started) < std::pair(names(b), a.pod_started);
  });
  volumes.erase(std::ranges::unique(volumes, {}, names).begin(), volumes.end());
}

}  // namespace

std::vector<std::string> usual_volume_names() {
  std::set<std::string> names = {"dev-shm", "devshm", "dshm", "shm", "shm-volume", "shmem"};
  for (const Preset& platform : known_presets()) {
    if (!platform.shm.volume.empty()) names.insert(platform.shm.volume);
  }
  return {names.begin(), names.end()};
}

std::vector<Node> list_nodes(const cluster::ApiAccess& access, cluster::Backoff& backoff) {
  backoff.patience = kPatience;
  std::vector<Node> nodes;
  const auto take = [&](JsonView object) { nodes.push_back(read_node(object)); };
  cluster::ApiClient(access, &backoff).list("/api/v1/nodes", take, 200);
  return nodes;
}

Round ask_kubelets(const std::vector<Node>& nodes, const cluster::ApiAccess& access,
                   const KubeletOptions& options) {
  auto client = access.client_options();
  if (!options.ca_file.empty()) client.ca_file = options.ca_file;
  client.verify_certificate = options.verify_certificates;
  client.timeout = options.timeout;

  Round round;
  std::mutex mutex;
  for_each_in_parallel(nodes, options.calls_at_once, [&](const Node& node) {
    auto volumes = ask(node, client, options);
    const std::scoped_lock lock(mutex);
    if (!volumes) return round.silent_nodes.push_back(std::move(volumes).error());
    ++round.answered_nodes;
    std::ranges::move(*volumes, std::back_inserter(round.volumes));
  });
  sort_and_keep_newest(round.volumes);
  return round;
}

}  // namespace shm_injector::monitor
