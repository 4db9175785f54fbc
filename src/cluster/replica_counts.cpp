#include "cluster/replica_counts.h"

#include <format>
#include <nlohmann/json.hpp>

namespace shm_injector::cluster {

std::expected<ReplicaCounts, std::string> read_replica_counts(const ApiAccess& access,
                                                              const std::string& deployment) {
  try {
    const auto object = ApiClient(access).get(std::format(
        "/apis/apps/v1/namespaces/{}/deployments/{}", access.namespace_name, deployment));
    const auto number = [&](const char* pointer) {
      return object.value(nlohmann::json::json_pointer(pointer), 0);
    };
    return ReplicaCounts{
        .is_current = number("/status/observedGeneration") >= number("/metadata/generation"),
        .old = number("/status/replicas") - number("/status/updatedReplicas"),
        .available = number("/status/availableReplicas")};
  } catch (const ApiError& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace shm_injector::cluster
