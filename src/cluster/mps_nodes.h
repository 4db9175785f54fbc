#pragma once

#include <array>
#include <optional>
#include <string>

#include "formats/json/json_view.h"
#include "shm_injector/mps.h"

/// Finds the nodes that share their GPUs by MPS.
namespace shm_injector::cluster {

/// The queries that list them, each node at exactly one. Both lists are empty in most clusters.
std::array<std::string, 2> mps_node_queries();

/// Nothing if it is another kind of node.
std::optional<mps::Node> read_mps_node(JsonView object);

}  // namespace shm_injector::cluster
