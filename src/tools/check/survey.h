#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "advice/reach.h"
#include "shm_injector/decision.h"
#include "tools/check/check.h"

/// What the checks have in common, and the checks themselves.
namespace shm_injector::check {

using Json = nlohmann::json;

/// The next pod of an owner, which the webhook would change.
struct Subject {
  cluster::Pod pod;      ///< Without our change.
  std::string manifest;  ///< The same, as it would be sent. Text takes far less memory than a tree.
  Changes changes;

  [[nodiscard]] WorkloadName name() const { return {pod.namespace_name, pod.owner}; }
  [[nodiscard]] Json changed() const;
};

struct Survey {
  const Options& options;
  cluster::Snapshot& snapshot;
  const advice::Webhooks& webhooks;  ///< The preview, if there is one.
  /// The versions of each API group that the cluster serves.
  std::map<std::string, std::vector<std::string>, std::less<>> api_groups;
  std::vector<Subject> subjects;
  /// A pod that stands for those to come, where one namespace is checked and has no subject.
  std::vector<Subject> samples;

  /// Those in force for the pod, at the level that is being checked.
  [[nodiscard]] Rules rules_for(const cluster::Pod& pod) const;

  /// The Helm value that sets a key of the configuration in the pod's namespace.
  [[nodiscard]] std::string setting(const cluster::Pod& pod, std::string_view key,
                                    const Json& value) const;
};

inline constexpr std::string_view kSampleImage = "registry.k8s.io/pause:3.10";

/// A small ML pod with the namespace and labels of `pod`. The restricted Pod Security level, and
/// most quotas, would admit it.
Json sample_pod(const cluster::Pod& pod, std::string_view image = kSampleImage);

/// JSON on one line, in printable ASCII.
std::string one_line(const Json& json);

/// Fills in `survey.subjects`. The results are of what could not be read.
std::vector<Result> find_subjects(Survey& survey);

class DryRuns;

std::vector<Result> check_neighbours(const Survey& survey);
std::vector<Result> check_admission(const Survey& survey, DryRuns& dry_runs);
std::vector<Result> check_working(const Survey& survey, const advice::Webhooks& installed,
                                  DryRuns& dry_runs);

}  // namespace shm_injector::check
