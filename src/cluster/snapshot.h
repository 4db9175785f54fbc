#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/json_view.h"
#include "shm_injector/label_selector.h"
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

struct Pod {
  std::string namespace_name;
  std::string name;
  std::string created;
  Owner owner;
  std::vector<std::string> sidecars;  ///< The init containers that keep running.
  Workload workload;
};

struct Namespace {
  StringMap labels;
  StringMap annotations;  ///< Only those that look like ours.
  /// For each label, a time by which it was set: the last write of whoever manages it.
  StringMap labelled_by;
};

/// The entry for Pods in a MutatingWebhookConfiguration of ours.
struct Registration {
  std::string name;
  std::string instance;
  std::string created;
  std::string service_namespace;  ///< Empty if it is registered by URL.
  LabelSelector namespace_selector;
  LabelSelector object_selector;
  bool has_match_conditions = false;
};

/// A Pod or Deployment of the webhook, which carries its configuration.
struct ConfigCarrier {
  std::string namespace_name;
  std::string instance;
  std::string created;
  bool is_pod = false;
  bool is_ready = false;
  std::string config;
};

/// All that an audit knows of a cluster.
struct Snapshot {
  std::vector<Pod> pods;  ///< Without those that have finished or are being deleted.
  std::map<std::string, Namespace, std::less<>> namespaces;
  /// Unset if they could not be looked for, and empty if the webhook is not installed.
  std::optional<std::vector<Registration>> registrations;
  std::vector<ConfigCarrier> carriers;
  /// A sentence for each thing that could not be read.
  std::vector<std::string> caveats;

  /// Takes in an object of this kind, and ignores a kind that does not matter here. Throws
  /// ShapeError, with the object's name, if it cannot be read.
  void add(std::string_view kind, JsonView object);

  /// Takes in only the configuration that a Pod or Deployment carries.
  void add_carrier(std::string_view kind, JsonView object);
};

}  // namespace shm_injector::cluster
