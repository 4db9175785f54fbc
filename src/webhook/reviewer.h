#pragma once

#include <array>
#include <expected>
#include <string>
#include <string_view>

#include "shm_injector/policy.h"
#include "webhook/metrics.h"
#include "webhook/parser_pool.h"

namespace shm_injector {

/// Answers reviews from any thread, and records each decision in the log and the metrics.
class Reviewer {
 public:
  Reviewer(const Policy& policy, Metrics& metrics, FindMpsNode find_mps_node);

  std::expected<std::string, std::string> review(Level level, const std::string& body);

 private:
  std::array<Policy, kLevels.size()> policies_;
  Metrics& metrics_;
  FindMpsNode find_mps_node_;
  ParserPool parsers_;
};

}  // namespace shm_injector
