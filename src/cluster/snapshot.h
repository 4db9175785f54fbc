#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/stated_need.h"
#include "cluster/unread.h"
#include "formats/json/json_view.h"
#include "shm_injector/label_selector.h"
#include "shm_injector/mps.h"
#include "shm_injector/policy.h"
#include "shm_injector/workload.h"

namespace shm_injector::cluster {

// In this file, names are safe to print. Times are strings in the API server's format, which sorts
// as text. An unknown time is empty.

/// What a person edits or restarts to change a pod: a Deployment, not its ReplicaSet.
struct Owner {
  std::string kind;  ///< "Pod" for a pod with no controller.
  std::string name;
  std::string group;

  friend auto operator<=>(const Owner&, const Owner&) = default;
};

enum class Health : std::uint8_t { kFine, kCrashLooping, kFailed };

/// How a container has fared, from its pod's status.
struct History {
  bool has_restarted = false;
  bool keeps_restarting = false;
  // The fields below cover the container's last two runs.
  bool was_oom_killed = false;
  bool got_sigbus = false;
  std::string killed_at;          ///< When it was OOM-killed, if the status names that reason.
  bool starved_at_start = false;  ///< It ran out of memory before its program began.

  friend bool operator==(const History&, const History&) = default;
};

struct Pod {
  std::string namespace_name;
  std::string name;
  std::string created;
  std::string node;  ///< Empty until it is scheduled.
  Owner owner;
  std::vector<std::string> sidecars;  ///< The init containers that keep running.
  Workload workload;
  Health health = Health::kFine;
  bool was_resized = false;     ///< It was resized in place after admission.
  bool was_relabelled = false;  ///< Its labels were written to after admission.
  std::vector<std::string>
      limited_by_range;  ///< The containers whose memory limit a LimitRange set.
  /// An MPS node on which the next pod could land, in which case the webhook leaves that pod alone.
  std::string next_mps_node;
  // Both maps are keyed by container name, and omit containers with nothing to report.
  std::map<std::string, History, std::less<>> histories;
  std::map<std::string, StatedNeed, std::less<>> stated_needs;

  [[nodiscard]] History history_of(std::string_view container) const;
};

/// The bounds and the default that a LimitRange sets for memory limits.
struct LimitRange {
  std::string name;
  std::optional<Bytes> container_max;
  std::optional<Bytes> pod_max;
  bool bounds_ratio = false;  ///< Whether it bounds the ratio of limit to request.
  std::optional<Bytes> default_limit;
};

using LimitRanges = std::map<std::string, std::vector<LimitRange>, std::less<>>;  ///< By namespace.

/// The latest time at which a label can have been set, which is the last write by its field
/// manager.
struct LabelTime {
  std::string latest;
  bool is_exact = false;  ///< The manager owns no other field, so that write set this label.
};

struct Namespace {
  StringMap labels;
  StringMap annotations;  ///< Only the annotations whose key starts with "shm".
  std::map<std::string, LabelTime, std::less<>> labelled_by;
};

/// A built-in kind with a pod template, and where the API serves it.
struct TemplateHolder {
  std::string_view kind;
  std::string_view group;
  std::string_view resource;
};

inline constexpr std::array<TemplateHolder, 5> kTemplateHolders = {
    {{"Deployment", "apps", "deployments"},
     {"StatefulSet", "apps", "statefulsets"},
     {"DaemonSet", "apps", "daemonsets"},
     {"Job", "batch", "jobs"},
     {"CronJob", "batch", "cronjobs"}}};

/// How a Deployment or a similar owner would respond to a restart or a patch.
struct Rollout {
  /// Why a rollout might not replace all the pods, or might be undone. It is empty if nothing is
  /// wrong.
  std::string obstacle;
  /// The containers in the template, with their memory limits. The pods may have more containers.
  std::map<std::string, std::optional<Bytes>, std::less<>> containers;
};

/// One of our labels or annotations that is on a Deployment or the like, but not on its pod
/// template.
struct StrandedKey {
  std::string namespace_name;
  Owner holder;
  std::string key;
};

/// An entry for Pods in a MutatingWebhookConfiguration of ours. There is one for each level.
struct WebhookEntry {
  Level level = Level::kTrue;
  LabelSelector namespace_selector;
  LabelSelector object_selector;
  bool has_match_conditions = false;
  bool has_ca_bundle = false;
  std::chrono::seconds timeout{10};
};

struct Registration {
  std::string name;
  std::string created;
  std::string service_namespace;  ///< Empty if it is registered by URL.
  std::string service_name;
  std::vector<WebhookEntry> entries;  ///< At least one, and the lowest level first.
};

/// A Pod or Deployment of the webhook, which carries its configuration.
struct ConfigCarrier {
  std::string namespace_name;
  std::string account;  ///< The service account, which the chart names the same as the Service.
  std::string created;
  bool is_pod = false;
  bool is_ready = false;
  std::string config;
};

/// All that an audit knows of a cluster.
struct Snapshot {
  std::vector<Pod> pods;  ///< Omits pods that have finished or are being deleted.
  /// The failed pods in which a container had no mount at /dev/shm, or was OOM-killed.
  std::vector<Pod> failed_pods;
  std::vector<StrandedKey> stranded_keys;
  std::map<std::pair<std::string, Owner>, Rollout> rollouts;  ///< By namespace and owner.
  std::map<std::string, Namespace, std::less<>> namespaces;
  LimitRanges limit_ranges;
  /// Our webhook configurations. It is unset if they could not be listed, and empty if the webhook
  /// is not installed.
  std::optional<std::vector<Registration>> registrations;
  std::vector<ConfigCarrier> carriers;
  /// The namespaces in which the webhook's pods could be listed, with "" for a listing of all.
  std::vector<std::string> replicas_listed_in;
  mps::Nodes mps_nodes;
  bool has_asked_for_nodes = false;
  std::vector<Unread> unread;
  /// Sentences that qualify what was read, such as that it may be out of date.
  std::vector<std::string> caveats;

  /// Null if the pod's namespace was not read.
  [[nodiscard]] const Namespace* namespace_of(const Pod& pod) const;
  /// The rollout of the pod's owner, or null if the owner was not read.
  [[nodiscard]] const Rollout* rollout_of(const Pod& pod) const;

  /// Records in the pod the MPS node, if any, that it or its replacement could run on.
  void place(Pod& pod) const;

  /// Adds an object of this kind, or ignores it if the kind does not matter here. Throws
  /// ShapeError, with the object's name, if the object cannot be read.
  void add(std::string_view kind, JsonView object);

  /// Adds only the webhook's configuration that a Pod or Deployment carries.
  void add_carrier(std::string_view kind, JsonView object);
};

}  // namespace shm_injector::cluster
