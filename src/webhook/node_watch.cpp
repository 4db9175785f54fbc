#include "webhook/node_watch.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <utility>

#include "cluster/mps_nodes.h"

namespace shm_injector {
namespace {

constexpr std::chrono::seconds kLongestWaitForNodes{30};

}  // namespace

NodeWatch::NodeWatch(const cluster::ApiAccess& access)
    : lists_{List(access, cluster::mps_node_queries()[0]),
             List(access, cluster::mps_node_queries()[1])} {}

bool NodeWatch::is_settled() const {
  return std::ranges::all_of(lists_, &List::was_read) ||
         std::chrono::steady_clock::now() - start_ > kLongestWaitForNodes;
}

std::string NodeWatch::find_for(const Workload& workload) const {
  if (!mps::could_serve(workload)) return "";
  auto name = lists_[0].find_for(workload);
  return name.empty() ? lists_[1].find_for(workload) : name;
}

NodeWatch::List::List(const cluster::ApiAccess& access, const std::string& query)
    : path_("/api/v1/nodes?" + query), watcher_(access, std::bind_front(&List::follow, this)) {}

std::string NodeWatch::List::find_for(const Workload& workload) const {
  const std::shared_lock lock(mutex_);
  return nodes_.find_for(workload);
}

void NodeWatch::List::follow(cluster::ApiClient& client) {
  if (version_.empty()) read_all(client);
  JsonParser parser;
  client.watch(std::format("{}&allowWatchBookmarks=true&resourceVersion={}", path_,
                           cluster::url_escape(version_)),
               [&](std::string_view line) {
                 if (!version_.empty()) take_event(parser.parse(line).value_or(JsonView()));
               });
}

void NodeWatch::List::read_all(cluster::ApiClient& client) try {
  mps::Nodes nodes;
  // A node takes about 10 KiB, so a small page keeps the memory low.
  const auto take = [&](JsonView object) {
    if (auto node = cluster::read_mps_node(object)) nodes.put(*std::move(node));
  };
  const auto version = client.list(path_, take, 25);
  if (nodes.size() > 0) log::info("found MPS nodes", {{"count", std::to_string(nodes.size())}});
  const std::scoped_lock lock(mutex_);
  nodes_ = std::move(nodes);
  version_ = version;
  was_read_ = true;
} catch (const std::exception& error) {
  if (complaints_.permits()) log::warn("cannot list the MPS nodes", {{"cause", error.what()}});
  throw;
}

void NodeWatch::List::take_event(JsonView event) {
  const auto type = event["type"].string();
  const auto metadata = event["object"]["metadata"];
  // An error event, such as one for a version that is too old, has no resourceVersion. The nodes
  // are then listed again.
  version_ = metadata["resourceVersion"].string();
  if (type == "BOOKMARK" || version_.empty()) return;
  auto node = type == "DELETED" ? std::nullopt : cluster::read_mps_node(event["object"]);
  const std::scoped_lock lock(mutex_);
  if (node) return nodes_.put(*std::move(node));
  nodes_.erase(metadata["name"].string());
}

}  // namespace shm_injector
