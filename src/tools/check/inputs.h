#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "advice/coverage.h"
#include "cluster/dry_runs.h"
#include "shm_injector/decision.h"
#include "tools/check/check.h"

/// What the checks have in common, and the checks themselves.
namespace shm_injector::check {

using Json = nlohmann::json;
using report::Finding;
using report::Result;
using report::WorkloadName;

/// The next pod of an owner, which the webhook would change.
struct AffectedPod {
  cluster::Pod pod;      ///< Without our change.
  std::string manifest;  ///< The same pod as JSON to send. Text takes far less memory than a tree.
  Changes changes;

  [[nodiscard]] WorkloadName name() const { return {pod.namespace_name, pod.owner}; }
  [[nodiscard]] Json changed() const;
};

struct CheckInputs {
  const Options& options;
  cluster::Connection& connection;
  std::string namespace_name;  ///< Empty for all.
  cluster::Snapshot& snapshot;
  /// The preview if there is one, and otherwise the installed releases.
  const advice::Webhooks& webhooks;
  /// The versions of each API group that the cluster serves.
  std::map<std::string, std::vector<std::string>, std::less<>> api_groups;
  std::vector<AffectedPod> affected_pods;
  /// If no pod is affected, one sample pod for each namespace stands in for future pods.
  std::vector<AffectedPod> samples;

  [[nodiscard]] std::vector<std::string> namespaces() const;

  /// The rules in force for the pod, at the level that is being checked.
  [[nodiscard]] Rules rules_for(const cluster::Pod& pod) const;
};

inline constexpr std::string_view kSampleImage = "registry.k8s.io/pause:3.10";

/// A small ML pod with the namespace and labels of `pod`. The restricted Pod Security level, and
/// most quotas, would admit it.
Json sample_pod(const cluster::Pod& pod, std::string_view image = kSampleImage);

/// JSON on one line, in printable ASCII.
std::string one_line(const Json& json);

/// Fills in `inputs.affected_pods`, and returns what could not be read.
std::vector<cluster::Unread> find_affected_pods(CheckInputs& inputs);

using cluster::DryRuns;

std::vector<Finding> check_neighbours(const CheckInputs& inputs);
std::vector<Finding> check_admission(const CheckInputs& inputs, DryRuns& dry_runs);
std::vector<Finding> check_working(const CheckInputs& inputs, const advice::Webhooks& installed,
                                   DryRuns& dry_runs);

}  // namespace shm_injector::check
