#pragma once

#include <cstdint>
#include <string>

#include "cluster/connection.h"
#include "cluster/snapshot.h"

/// Fills a Snapshot from a cluster. An empty namespace stands for all, and what cannot be read is
/// added to `Snapshot::unread`.
namespace shm_injector::cluster {

Collection pods_in(const std::string& namespace_name, std::string_view fields,
                   std::string_view labels = "");
Collection collection_of(const TemplateHolder& holder, const std::string& namespace_name);

/// All that an audit needs, and a preview needs no release. Throws if it cannot list the pods.
Snapshot read_cluster(Connection& connection, const std::string& namespace_name, bool with_release);

/// A namespace in which a pod was seen a moment ago may be gone by now, and that is no error.
enum class IfMissing : std::uint8_t { kGoOn, kThrow };

/// Adds the webhook, and the namespace with its LimitRanges.
void read_installation(Connection& connection, const std::string& namespace_name,
                       IfMissing if_missing, Snapshot& snapshot);

/// Adds the webhook's Deployments and pods.
void read_carriers(Connection& connection, const std::string& namespace_name, Snapshot& snapshot);

/// Only a pod that `mps::could_serve` needs them.
void read_mps_nodes(Connection& connection, Snapshot& snapshot);

/// Adds the owner of one pod, if that is of a kind with a pod template.
void read_owner(Connection& connection, const Pod& pod, Snapshot& snapshot);

}  // namespace shm_injector::cluster
