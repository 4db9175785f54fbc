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

// Names are printable. Times are as the API server writes them, which sorts as text; one that is
// not known is empty.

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
  // Each of these tells of its last two runs.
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
  bool was_resized = false;     ///< In place, after it was admitted.
  bool was_relabelled = false;  ///< After it was admitted.
  std::vector<std::string>
      limited_by_range;  ///< The containers whose memory limit a LimitRange set.
  /// An MPS node where its successor could land, which the webhook would therefore leave alone.
  std::string next_mps_node;
  // By the container's name, and only for those of which there is something to tell.
  std::map<std::string, History, std::less<>> histories;
  std::map<std::string, StatedNeed, std::less<>> stated_needs;

  [[nodiscard]] History history_of(std::string_view container) const;
};

/// What a LimitRange allows of memory limits.
struct LimitRange {
  std::string name;
  std::optional<Bytes> container_max;
  std::optional<Bytes> pod_max;
  bool bounds_ratio = false;  ///< That of a limit to its request.
  std::optional<Bytes> default_limit;
};

using LimitRanges = std::map<std::string, std::vector<LimitRange>, std::less<>>;  ///< By namespace.

/// A time by which a label was set: the last write of whoever manages it.
struct LabelTime {
  std::string latest;
  bool is_exact = false;  ///< That manager has nothing else here, so the write was of this label.
};

struct Namespace {
  StringMap labels;
  StringMap annotations;  ///< Only those that look like ours.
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

/// What a Deployment or the like would make of a restart or a patch.
struct Rollout {
  std::string obstacle;  ///< Why it would not replace all its pods for good, in words. Or empty.
  /// The containers of its template, each with its memory limit. Its pods may have more.
  std::map<std::string, std::optional<Bytes>, std::less<>> containers;
};

/// One of our keys on a Deployment or the like, which its pod template lacks.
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
  std::string account;  ///< The chart gives it the name of its Service.
  std::string created;
  bool is_pod = false;
  bool is_ready = false;
  std::string config;
};

/// All that an audit knows of a cluster.
struct Snapshot {
  std::vector<Pod> pods;         ///< Without those that have finished or are being deleted.
  std::vector<Pod> failed_pods;  ///< Those that failed with no mount at /dev/shm, or of memory.
  std::vector<StrandedKey> stranded_keys;
  std::map<std::pair<std::string, Owner>, Rollout> rollouts;  ///< By namespace and owner.
  std::map<std::string, Namespace, std::less<>> namespaces;
  LimitRanges limit_ranges;
  /// Unset if they could not be looked for, and empty if the webhook is not installed.
  std::optional<std::vector<Registration>> registrations;
  std::vector<ConfigCarrier> carriers;
  bool has_all_carriers = false;  ///< So a replica that is not among them does not exist.
  mps::Nodes mps_nodes;
  bool has_asked_for_nodes = false;
  std::vector<Unread> unread;
  std::vector<std::string> caveats;  ///< Sentences on what was read, and may be out of date.

  /// Null if it was not read.
  [[nodiscard]] const Namespace* namespace_of(const Pod& pod) const;
  /// That of the pod's owner, or null if the owner was not read.
  [[nodiscard]] const Rollout* rollout_of(const Pod& pod) const;

  /// Notes in the pod what `mps_nodes` mean for it.
  void place(Pod& pod) const;

  /// Takes in an object of this kind, and ignores a kind that does not matter here. Throws
  /// ShapeError, with the object's name, if it cannot be read.
  void add(std::string_view kind, JsonView object);

  /// Takes in only the configuration that a Pod or Deployment carries.
  void add_carrier(std::string_view kind, JsonView object);
};

}  // namespace shm_injector::cluster
