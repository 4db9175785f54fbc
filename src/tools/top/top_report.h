#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "advice/assessment.h"
#include "cluster/connection.h"
#include "cluster/kubectl.h"
#include "tools/report/report.h"

/// `top`: how full the /dev/shm of each running pod is.
namespace shm_injector::top {

struct Query {
  cluster::Scope scope;
  std::string selector;
  bool exec = false;  ///< Run `df` in each pod, even if the kubelets could be asked.
  std::chrono::seconds node_timeout{15};  ///< For each call that a node answers, or zero for none.
};

enum class Source : std::uint8_t { kKubelet, kExec };

/// One /dev/shm. A pod has several if its containers mount different volumes there.
struct Row {
  std::string namespace_name;
  std::string name;
  std::string node;
  std::string volume;  ///< Empty for the runtime's default /dev/shm.
  std::optional<Bytes> memory_limit;

  std::optional<Usage> usage;
  std::string why_unknown;  ///< Set exactly if `usage` is not.
  Source source = Source::kKubelet;
  std::optional<std::chrono::seconds> age;

  advice::Assessment assessment;
  std::string advice;  ///< What is the matter and what to do, or empty if nothing is.
};

/// Throws only if the pods cannot be listed.
report::Report measure(cluster::Connection& connection, const Query& query);

/// As docs/monitoring.md describes it.
report::Finding present(const Row& row, bool with_namespace);

}  // namespace shm_injector::top
