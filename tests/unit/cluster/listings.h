#pragma once

#include <string>
#include <string_view>

#include "cluster/saved_listing.h"

namespace shm_injector::testing {

inline const std::string kTrain = "{name: train, resources: {limits: {memory: 8Gi}}}";
inline const std::string kMlLabel = "labels: {shm-injector.io/workload: ml}";

/// A YAML document for a Pod in "team", made at noon.
inline std::string pod(const std::string& spec = "containers: [" + kTrain + "]",
                       const std::string& metadata = kMlLabel, const std::string& name = "p") {
  return "---\nkind: Pod\nmetadata: {name: " + name +
         ", namespace: team, creationTimestamp: '2026-01-01T12:00:00Z', " + metadata +
         "}\nspec: {" + spec + "}\n";
}

inline cluster::Snapshot read(std::string_view listing, std::size_t block = 4096) {
  cluster::ListingReader reader;
  for (std::size_t at = 0; at < listing.size(); at += block) reader.feed(listing.substr(at, block));
  return std::move(reader).finish();
}

}  // namespace shm_injector::testing
