#include "cluster/live_cluster.h"

#include <format>
#include <optional>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

constexpr std::size_t kPageSize = 500;  // As kubectl's own.
constexpr std::string_view kUnfinished = "status.phase!=Succeeded,status.phase!=Failed";

/// `get --raw` hands over the API server's bytes. A plain `get` decodes every object and holds the
/// whole list, which for a large cluster takes minutes and gigabytes.
class ClusterReader {
 public:
  ClusterReader(const Kubectl& kubectl, const Scope& scope) : kubectl_(kubectl), scope_(scope) {}

  Snapshot read() && {
    read_pods();
    read_namespaces();
    if (scope_.read_release) read_release();
    return std::move(snapshot_);
  }

 private:
  static std::string path_of(std::string_view api, std::string_view namespace_name,
                             std::string_view resource) {
    const auto within = namespace_name.empty() ? "" : "/namespaces/" + url_escape(namespace_name);
    return std::format("{}{}/{}", api, within, resource);
  }

  JsonView parse(std::string_view output) {
    const auto document = parser_.parse(output);
    if (!document) throw std::runtime_error("cannot read kubectl's output: " + document.error());
    return *document;
  }

  void add_items(std::string_view kind, JsonView list) {
    list["items"].for_each_item([&](JsonView item) {
      try {
        snapshot_.add(kind, item);
      } catch (const ShapeError& error) {
        snapshot_.caveats.push_back(std::format("Left out {}.", error.what()));
      }
    });
  }

  void read_pods() {
    if (!scope_.all_namespaces && scope_.namespace_name.empty()) {
      // Only kubectl knows which namespace is current: it may come from a service account.
      const auto selector = std::format("--field-selector={}", kUnfinished);
      add_items("Pod",
                parse(kubectl_.require({"get", "pods", "--output=json", selector}, "list pods")));
      return;
    }
    const auto path = std::format("--raw={}?limit={}&fieldSelector={}",
                                  path_of("/api/v1", scope_.namespace_name, "pods"), kPageSize,
                                  url_escape(kUnfinished));
    std::string next;
    do {
      const auto page =
          parse(kubectl_.require({"get", path + "&continue=" + url_escape(next)}, "list pods"));
      add_items("Pod", page);
      next = page["metadata"]["continue"].string();
    } while (!next.empty());
  }

  /// Valid until the next call.
  std::optional<JsonView> get(const std::string& path, std::string_view what) {
    const auto output = kubectl_.attempt({"get", "--raw=" + path});
    if (output) return parse(*output);
    snapshot_.caveats.push_back(std::format("Could not read {}: {}", what, output.error()));
    return std::nullopt;
  }

  void read_namespaces() {
    if (scope_.all_namespaces) {
      if (const auto list = get("/api/v1/namespaces", "namespaces")) add_items("Namespace", *list);
      return;
    }
    const auto& pods = snapshot_.pods;
    const auto name = pods.empty() ? scope_.namespace_name : pods.front().namespace_name;
    if (name.empty()) return;
    if (const auto object = get("/api/v1/namespaces/" + url_escape(name), "the namespace")) {
      snapshot_.add("Namespace", *object);
    } else if (snapshot_.caveats.back().contains("(NotFound)")) {
      // Its list of pods was empty, which must not pass for a clean audit.
      throw std::runtime_error("there is no namespace " + in_quotes(name));
    }
  }

  void read_release() {
    const auto list = get("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
                          "the webhook's registration");
    if (!list) return;
    snapshot_.registrations.emplace();
    add_items("MutatingWebhookConfiguration", *list);
    for (const auto& registration : *snapshot_.registrations) {
      read_carriers("Pod", path_of("/api/v1", registration.service_namespace, "pods"));
      read_carriers("Deployment",
                    path_of("/apis/apps/v1", registration.service_namespace, "deployments"));
    }
  }

  void read_carriers(std::string_view kind, const std::string& path) {
    const auto list =
        get(path + "?labelSelector=" + url_escape("app.kubernetes.io/name=shm-injector"),
            std::format("the webhook's {}s", kind));
    if (!list) return;
    (*list)["items"].for_each_item([&](JsonView item) { snapshot_.add_carrier(kind, item); });
  }

  const Kubectl& kubectl_;
  const Scope& scope_;
  JsonParser parser_;
  Snapshot snapshot_;
};

}  // namespace

Snapshot read_cluster(const Kubectl& kubectl, const Scope& scope) {
  return ClusterReader(kubectl, scope).read();
}

}  // namespace shm_injector::cluster
