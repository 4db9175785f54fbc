#include "cluster/live_cluster.h"

#include <format>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"
#include "support/progress.h"

namespace shm_injector::cluster {
namespace {

constexpr std::size_t kPageSize = 500;  // As kubectl's own.
constexpr std::string_view kNotSucceeded = "status.phase!=Succeeded";

/// `get --raw` hands over the API server's bytes. A plain `get` decodes every object and holds the
/// whole list, which for a large cluster takes minutes and gigabytes.
class ClusterReader {
 public:
  ClusterReader(const Kubectl& kubectl, const Scope& scope) : kubectl_(kubectl), scope_(scope) {}

  Snapshot read() && {
    read_pods();
    read_namespaces();
    read_template_holders();
    if (scope_.read_release) read_release();
    return std::move(snapshot_);
  }

  Snapshot read_installation() && {
    read_namespace(scope_.namespace_name);
    read_release();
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
      const auto selector = std::format("--field-selector={}", kNotSucceeded);
      add_items("Pod",
                parse(kubectl_.require({"get", "pods", "--output=json", selector}, "list pods")));
      return;
    }
    read_pages("Pod", path_of("/api/v1", scope_.namespace_name, "pods"), kNotSucceeded,
               [&](const std::string& page) {
                 return parse(kubectl_.require({"get", "--raw=" + page}, "list pods"));
               });
  }

  /// `fetch` gives the list at a path, or nothing.
  void read_pages(std::string_view kind, const std::string& path, std::string_view field_selector,
                  const std::function<std::optional<JsonView>(const std::string&)>& fetch) {
    const Progress progress(std::format("{}s read", kind));
    std::string next;
    for (std::size_t count = kPageSize;; count += kPageSize) {
      const auto page = fetch(std::format("{}?limit={}&fieldSelector={}&continue={}", path,
                                          kPageSize, url_escape(field_selector), url_escape(next)));
      if (!page) return;
      add_items(kind, *page);
      next = (*page)["metadata"]["continue"].string();
      if (next.empty()) return;
      progress.show(count);
    }
  }

  void read_template_holders() {
    const auto within = scope_.all_namespaces ? "" : only_namespace();
    if (!scope_.all_namespaces && within.empty()) return;
    std::vector<std::string> refused;
    std::string complaint;
    for (const auto& [kind, group, resource] : kTemplateHolders) {
      const auto fetch = [&](const std::string& page) -> std::optional<JsonView> {
        const auto output = kubectl_.attempt({"get", "--raw=" + page});
        if (output) return parse(*output);
        refused.push_back(std::format("{}s", kind));
        complaint = output.error();
        return std::nullopt;
      };
      read_pages(kind, path_of(std::format("/apis/{}/v1", group), within, resource), "", fetch);
    }
    if (refused.empty()) return;
    snapshot_.caveats.push_back(
        std::format("Could not read {}: {}", listed_with_and(refused), complaint));
  }

  /// Empty if it is kubectl's current one, and has no pod to tell its name.
  [[nodiscard]] std::string only_namespace() const {
    const auto& pods = snapshot_.pods.empty() ? snapshot_.failed_pods : snapshot_.pods;
    return pods.empty() ? scope_.namespace_name : pods.front().namespace_name;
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
    } else if (const auto name = only_namespace(); !name.empty()) {
      read_namespace(name);
    }
  }

  void read_namespace(const std::string& name) {
    if (const auto object = get("/api/v1/namespaces/" + url_escape(name), "the namespace")) {
      snapshot_.add("Namespace", *object);
    } else if (snapshot_.caveats.back().contains("(NotFound)")) {
      // A namespace that does not exist has no pods, which must not pass for a clean audit.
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

Snapshot read_installation(const Kubectl& kubectl, const std::string& namespace_name) {
  return ClusterReader(kubectl, {.namespace_name = namespace_name}).read_installation();
}

}  // namespace shm_injector::cluster
