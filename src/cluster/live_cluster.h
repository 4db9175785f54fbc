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

/// Reads all that an audit needs. A preview does not need the installed release, and passes false
/// for `with_release`. Throws if it cannot list the pods.
Snapshot read_cluster(Connection& connection, const std::string& namespace_name, bool with_release);

/// What to do if the namespace does not exist. It is no error if a pod was just seen in it, since
/// the namespace may have been deleted in between.
enum class IfMissing : std::uint8_t { kGoOn, kThrow };

/// Adds the webhook, and the namespace with its LimitRanges.
void read_installation(Connection& connection, const std::string& namespace_name,
                       IfMissing if_missing, Snapshot& snapshot);

/// Adds the webhook's Deployments and pods.
void read_carriers(Connection& connection, const std::string& namespace_name, Snapshot& snapshot);

/// Adds the nodes that share their GPUs by MPS. They matter only to a pod that `mps::could_serve`.
void read_mps_nodes(Connection& connection, Snapshot& snapshot);

/// Adds the owner of one pod, if the owner's kind has a pod template.
void read_owner(Connection& connection, const Pod& pod, Snapshot& snapshot);

}  // namespace shm_injector::cluster
