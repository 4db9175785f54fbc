#pragma once

#include <map>
#include <string>
#include <string_view>

#include "advice/coverage.h"
#include "cluster/dry_runs.h"
#include "cluster/kubectl.h"
#include "tools/manifests/manifests.h"
#include "tools/manifests/template_reader.h"

namespace shm_injector {

/// Learns what becomes of a pod from a server-side dry run, which creates nothing.
class DryRunner {
 public:
  explicit DryRunner(Kubectl kubectl);

  const std::string& current_namespace();

  /// As much of the installation as this user may read. The dry run does not need it, but its
  /// messages are more exact with it.
  const advice::Webhooks& webhooks_for(const std::string& namespace_name);
  Rules rules_in(const std::string& namespace_name);

  /// Fills in the report, and returns the pod as it was admitted.
  Workload judge(const PodTemplate& pods, const TemplateReading& reading,
                 const std::string& namespace_name, WorkloadReport& report);

 private:
  cluster::Connection connection_;
  cluster::DryRuns dry_runs_;
  std::string current_namespace_;
  std::map<std::string, cluster::Snapshot> snapshots_;
  std::map<std::string, advice::Webhooks> webhooks_;
};

}  // namespace shm_injector
