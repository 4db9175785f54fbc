#pragma once

#include <array>
#include <optional>
#include <string>

#include "formats/json/json_view.h"
#include "shm_injector/mps.h"

/// Finds the nodes that share their GPUs by MPS.
namespace shm_injector::cluster {

/// Two queries that together list each MPS node exactly once. In most clusters both lists are
/// empty.
std::array<std::string, 2> mps_node_queries();

/// Returns nullopt for a node that does not use MPS.
std::optional<mps::Node> read_mps_node(JsonView object);

}  // namespace shm_injector::cluster
