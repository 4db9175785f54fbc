#include "cluster/mps_nodes.h"

#include <algorithm>
#include <format>

#include "cluster/api_client.h"
#include "cluster/object_readers.h"

namespace shm_injector::cluster {

std::array<std::string, 2> mps_node_queries() {
  const auto& [first, second] = mps::kNodeLabels;
  const auto query = [](const std::string& selector) {
    return "labelSelector=" + url_escape(selector);
  };
  return {
      query(std::format("{}={}", first.first, first.second)),
      query(std::format("{}!={},{}={}", first.first, first.second, second.first, second.second))};
}

std::optional<mps::Node> read_mps_node(JsonView object) {
  const auto labels = object["metadata"]["labels"];
  const auto has = [&](const auto& label) {
    return labels[label.first].scalar_text() == label.second;
  };
  if (std::ranges::none_of(mps::kNodeLabels, has)) return std::nullopt;
  mps::Node node{.name = name_in(object["metadata"]["name"])};
  labels.for_each_field(
      [&](std::string_view key, JsonView value) { node.labels.emplace(key, value.scalar_text()); });
  object["spec"]["taints"].for_each_item([&](JsonView taint) {
    node.taints.push_back(
        {taint["key"].scalar_text(), taint["value"].scalar_text(), taint["effect"].scalar_text()});
  });
  for (const auto resource : mps::kResources) {
    if (parse_quantity(object["status"]["allocatable"][resource].scalar_text()) > 0)
      node.resources.push_back(resource);
  }
  return node;
}

}  // namespace shm_injector::cluster
