#pragma once

#include <cstddef>
#include <optional>

#include "cluster/connection.h"
#include "shm_injector/policy.h"
#include "tools/report/report.h"

/// Is it safe to turn the webhook on here, and is it working? docs/findings.md describes each
/// check.
namespace shm_injector::check {

struct Options {
  cluster::Scope scope;
  Level least_level = Level::kTrue;
  std::optional<Policy> preview;
  std::size_t max_dry_runs = 2000;
};

/// Stores nothing in the cluster. Throws if it cannot list the pods.
report::Report run_checks(cluster::Connection& connection, const Options& options);

}  // namespace shm_injector::check
