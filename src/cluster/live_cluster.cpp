#include "cluster/live_cluster.h"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "cluster/mps_nodes.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

Connection::ItemHandler add_to(Snapshot& snapshot, std::string_view kind) {
  return [&snapshot, kind](JsonView object) { snapshot.add(kind, object); };
}

void add_object(Connection& connection, std::string_view kind, const std::string& path,
                Snapshot& snapshot) {
  JsonParser parser;
  snapshot.add(kind, connection.api().get_object(path, parser));
}

void read_namespaces_and_limits(Connection& connection, const std::string& name,
                                IfMissing if_missing, Snapshot& snapshot) try {
  connection.try_list({"limitranges", name}, add_to(snapshot, "LimitRange"), snapshot.unread);
  const Collection namespaces{"namespaces"};
  if (!name.empty()) return add_object(connection, "Namespace", namespaces.path_of(name), snapshot);
  connection.list(namespaces, add_to(snapshot, "Namespace"), snapshot.unread);
} catch (const ApiError& error) {
  if (if_missing == IfMissing::kThrow && error.is_not_found() && !name.empty())
    throw std::runtime_error("there is no namespace " + in_quotes(name));
  snapshot.unread.push_back(Unread::of(name.empty() ? "the namespaces" : "the namespace", error));
}

}  // namespace

Collection pods_in(const std::string& namespace_name, std::string_view fields,
                   std::string_view labels) {
  return {"pods", namespace_name,
          std::format("fieldSelector={}&labelSelector={}", url_escape(fields), url_escape(labels))};
}

Collection collection_of(const TemplateHolder& holder, const std::string& namespace_name) {
  return {.resource = holder.resource, .namespace_name = namespace_name, .group = holder.group};
}

Snapshot read_cluster(Connection& connection, const std::string& namespace_name,
                      bool with_release) {
  Snapshot snapshot;
  connection.list(pods_in(namespace_name, "status.phase!=Succeeded"), add_to(snapshot, "Pod"),
                  snapshot.unread);
  // A namespace that does not exist lists no pods, and that must not look like a clean audit.
  const bool has_pods = !snapshot.pods.empty() || !snapshot.failed_pods.empty();
  (with_release ? read_installation : read_namespaces_and_limits)(
      connection, namespace_name, has_pods ? IfMissing::kGoOn : IfMissing::kThrow, snapshot);
  for (const auto& holder : kTemplateHolders) {
    connection.try_list(collection_of(holder, namespace_name), add_to(snapshot, holder.kind),
                        snapshot.unread);
  }
  if (std::ranges::any_of(snapshot.pods, mps::could_serve, &Pod::workload) ||
      std::ranges::any_of(snapshot.failed_pods, mps::could_serve, &Pod::workload)) {
    read_mps_nodes(connection, snapshot);
  }
  return snapshot;
}

void read_installation(Connection& connection, const std::string& namespace_name,
                       IfMissing if_missing, Snapshot& snapshot) {
  read_namespaces_and_limits(connection, namespace_name, if_missing, snapshot);
  snapshot.registrations.emplace();
  if (!connection.try_list(
          {.resource = "mutatingwebhookconfigurations", .group = "admissionregistration.k8s.io"},
          add_to(snapshot, "MutatingWebhookConfiguration"), snapshot.unread)) {
    return snapshot.registrations.reset();
  }
  for (const auto& registration : *snapshot.registrations)
    read_carriers(connection, registration.service_namespace, snapshot);
}

void read_carriers(Connection& connection, const std::string& namespace_name, Snapshot& snapshot) {
  const auto ours = "labelSelector=" + url_escape("app.kubernetes.io/name=shm-injector");
  const auto read = [&](std::string_view kind, const Collection& collection) {
    return connection.try_list(
        collection, [&](JsonView item) { snapshot.add_carrier(kind, item); }, snapshot.unread);
  };
  if (read("Pod", {"pods", namespace_name, ours}))
    snapshot.replicas_listed_in.push_back(namespace_name);
  read("Deployment", {"deployments", namespace_name, ours, "apps"});
}

void read_mps_nodes(Connection& connection, Snapshot& snapshot) {
  if (std::exchange(snapshot.has_asked_for_nodes, true)) return;
  for (const auto& query : mps_node_queries()) {
    if (!connection.try_list({.resource = "nodes", .query = query}, add_to(snapshot, "Node"),
                             snapshot.unread))
      return;
  }
}

void read_owner(Connection& connection, const Pod& pod, Snapshot& snapshot) try {
  const auto* holder = std::ranges::find(kTemplateHolders, pod.owner.kind, &TemplateHolder::kind);
  if (holder == kTemplateHolders.end() || snapshot.rollout_of(pod) != nullptr) return;
  add_object(connection, holder->kind,
             collection_of(*holder, pod.namespace_name).path_of(pod.owner.name), snapshot);
} catch (const ApiError& error) {
  snapshot.unread.push_back(Unread::of("the " + pod.owner.kind, error));
}

}  // namespace shm_injector::cluster
