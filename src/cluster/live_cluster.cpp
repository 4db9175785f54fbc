#include "cluster/live_cluster.h"

#include <algorithm>
#include <expected>
#include <format>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "cluster/mps_nodes.h"
#include "shm_injector/text.h"
#include "support/progress.h"

namespace shm_injector::cluster {
namespace {

/// Starting kubectl costs as much as reading hundreds of pods. The first page is small all the
/// same, since the other calls wait for it. Pages larger than these mostly cost memory.
constexpr std::size_t kFirstPageSize = 500;
constexpr std::size_t kPageSize = 1500;
constexpr const char* kRegistrationsPath =
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
constexpr std::string_view kNotSucceeded = "status.phase!=Succeeded";

/// `get --raw` hands over the API server's bytes. A plain `get` decodes every object and holds the
/// whole list, which for a large cluster takes minutes and gigabytes.
class ClusterReader {
 public:
  ClusterReader(const Kubectl& kubectl, const Scope& scope) : kubectl_(kubectl), scope_(scope) {}

  Snapshot read() && {
    read_pods();
    read_namespaces();
    read_lists(kTemplateHolders);
    read_nodes();
    if (scope_.read_release) read_release();
    return std::move(snapshot_);
  }

  Snapshot read_installation(IfMissing if_missing) && {
    if (scope_.all_namespaces) {
      read_namespaces();
    } else {
      read_namespace(scope_.namespace_name, if_missing);
    }
    read_lists({});
    read_release();
    return std::move(snapshot_);
  }

 private:
  using Output = std::expected<std::string, std::string>;

  static std::string path_of(std::string_view api, std::string_view namespace_name,
                             std::string_view resource) {
    const auto within = namespace_name.empty() ? "" : "/namespaces/" + url_escape(namespace_name);
    return std::format("{}{}/{}", api, within, resource);
  }

  static std::string path_of(const TemplateHolder& holder, std::string_view namespace_name) {
    return path_of(std::format("/apis/{}/v1", holder.group), namespace_name, holder.resource);
  }

  static std::string namespace_path(std::string_view name) {
    return name.empty() ? "/api/v1/namespaces" : "/api/v1/namespaces/" + url_escape(name);
  }

  static std::string page_path(const std::string& path, std::string_view field_selector = "",
                               std::string_view next = "") {
    return std::format("{}?limit={}&fieldSelector={}&continue={}", path,
                       next.empty() ? kFirstPageSize : kPageSize, url_escape(field_selector),
                       url_escape(next));
  }

  /// Starts, side by side, the calls that come after the pods. It must follow a call that ran
  /// alone, since that may have had to ask for a login.
  void ask_ahead() {
    if (!asked_ahead_.empty()) return;
    const auto ask = [this](const std::string& path) {
      asked_ahead_[path] = std::async(std::launch::async, [&kubectl = kubectl_, path] {
        return kubectl.attempt({"get", "--raw=" + path});
      });
    };
    if (scope_.read_release) ask(kRegistrationsPath);
    if (const auto within = namespace_to_read()) {
      ask(namespace_path(*within));
      ask(page_path(path_of("/api/v1", *within, "limitranges")));
      for (const auto& holder : kTemplateHolders) ask(page_path(path_of(holder, *within)));
    }
  }

  Output fetch(const std::string& path) {
    auto asked = asked_ahead_.extract(path);
    return asked ? asked.mapped().get() : kubectl_.attempt({"get", "--raw=" + path});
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
      add_items("Pod", parse(kubectl_.require(
                           {"get", "pods", "--output=json", "--show-managed-fields", selector},
                           "list pods")));
      ask_ahead();
      return;
    }
    read_pages("Pod", path_of("/api/v1", scope_.namespace_name, "pods"), kNotSucceeded,
               [&](const std::string& page) {
                 const auto output = kubectl_.require({"get", "--raw=" + page}, "list pods");
                 ask_ahead();
                 return parse(output);
               });
  }

  /// `list_at` gives the list at a path, or nothing.
  void read_pages(std::string_view kind, const std::string& path, std::string_view field_selector,
                  const std::function<std::optional<JsonView>(const std::string&)>& list_at) {
    const Progress progress(std::format("{}s read", kind));
    std::string next;
    for (std::size_t count = kFirstPageSize;; count += kPageSize) {
      const auto page = list_at(page_path(path, field_selector, next));
      if (!page) return;
      add_items(kind, *page);
      next = (*page)["metadata"]["continue"].string();
      if (next.empty()) return;
      progress.show(count);
    }
  }

  /// Reads the objects of these kinds, and the LimitRanges.
  void read_lists(std::span<const TemplateHolder> holders) {
    const auto within = namespace_to_read();
    if (!within) return;
    std::vector<std::string> refused;
    std::string complaint;
    const auto read_list = [&](std::string_view kind, const std::string& path) {
      read_pages(kind, path, "", [&](const std::string& page) -> std::optional<JsonView> {
        const auto output = fetch(page);
        if (output) return parse(*output);
        refused.push_back(std::format("{}s", kind));
        complaint = output.error();
        return std::nullopt;
      });
    };
    for (const auto& holder : holders) read_list(holder.kind, path_of(holder, *within));
    read_list("LimitRange", path_of("/api/v1", *within, "limitranges"));
    if (refused.empty()) return;
    snapshot_.caveats.push_back(
        std::format("Could not read {}: {}", listed_with_and(refused), complaint));
    snapshot_.complaints.push_back(complaint);
  }

  void read_nodes() {
    if (std::ranges::any_of(snapshot_.pods, mps::could_serve, &Pod::workload) ||
        std::ranges::any_of(snapshot_.failed_pods, mps::could_serve, &Pod::workload)) {
      read_mps_nodes(kubectl_, snapshot_);
    }
  }

  /// Empty for all. There is none if it is kubectl's current one, and has no pod to tell its name.
  [[nodiscard]] std::optional<std::string> namespace_to_read() const {
    if (scope_.all_namespaces) return "";
    if (!scope_.namespace_name.empty()) return scope_.namespace_name;
    const auto& pods = snapshot_.pods.empty() ? snapshot_.failed_pods : snapshot_.pods;
    return pods.empty() ? std::nullopt : std::optional(pods.front().namespace_name);
  }

  /// Valid until the next call.
  std::optional<JsonView> get(const std::string& path, std::string_view what) {
    const auto output = fetch(path);
    if (output) return parse(*output);
    snapshot_.caveats.push_back(std::format("Could not read {}: {}", what, output.error()));
    snapshot_.complaints.push_back(output.error());
    return std::nullopt;
  }

  void read_namespaces() {
    if (scope_.all_namespaces) {
      if (const auto list = get(namespace_path(""), "namespaces")) add_items("Namespace", *list);
    } else if (const auto name = namespace_to_read()) {
      // A namespace that does not exist has no pods, which must not pass for a clean audit.
      const bool had_pods = !snapshot_.pods.empty() || !snapshot_.failed_pods.empty();
      read_namespace(*name, had_pods ? IfMissing::kCaveat : IfMissing::kThrow);
    }
  }

  void read_namespace(const std::string& name, IfMissing if_missing) {
    if (const auto object = get(namespace_path(name), "the namespace")) {
      snapshot_.add("Namespace", *object);
    } else if (if_missing == IfMissing::kThrow && snapshot_.caveats.back().contains("(NotFound)")) {
      throw std::runtime_error("there is no namespace " + in_quotes(name));
    }
  }

  void read_release() {
    const auto list = get(kRegistrationsPath, "the webhook's registration");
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
  std::map<std::string, std::future<Output>> asked_ahead_;  ///< By their paths.
};

}  // namespace

Snapshot read_cluster(const Kubectl& kubectl, const Scope& scope) {
  return ClusterReader(kubectl, scope).read();
}

Snapshot read_installation(const Kubectl& kubectl, const std::string& namespace_name,
                           IfMissing if_missing) {
  return ClusterReader(kubectl,
                       {.namespace_name = namespace_name, .all_namespaces = namespace_name.empty()})
      .read_installation(if_missing);
}

void read_mps_nodes(const Kubectl& kubectl, Snapshot& snapshot) {
  auto nodes = list_mps_nodes(kubectl);
  if (!nodes) return snapshot.caveats.push_back("Could not look for MPS nodes: " + nodes.error());
  snapshot.mps_nodes = *std::move(nodes);
}

void read_owner(const Kubectl& kubectl, const Pod& pod, Snapshot& snapshot) {
  const auto* holder = std::ranges::find(kTemplateHolders, pod.owner.kind, &TemplateHolder::kind);
  if (holder == kTemplateHolders.end() || snapshot.rollout_of(pod) != nullptr) return;
  const auto output =
      kubectl.attempt({"get", std::format("--raw=/apis/{}/v1/namespaces/{}/{}/{}", holder->group,
                                          url_escape(pod.namespace_name), holder->resource,
                                          url_escape(pod.owner.name))});
  JsonParser parser;
  const auto object = output.and_then([&](const std::string& text) { return parser.parse(text); });
  if (object) return snapshot.add(holder->kind, *object);
  snapshot.caveats.push_back(
      std::format("Could not read the {}: {}", holder->kind, object.error()));
}

}  // namespace shm_injector::cluster
