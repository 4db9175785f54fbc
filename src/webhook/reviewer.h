#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "metrics.h"
#include "parser_pool.h"
#include "shm_injector/policy.h"

namespace shm_injector {

/// Answers reviews from any thread, and records each decision in the log and the metrics.
class Reviewer {
 public:
  Reviewer(Policy policy, Metrics& metrics);

  std::expected<std::string, std::string> review(std::string_view body);

 private:
  Policy policy_;
  Metrics& metrics_;
  ParserPool parsers_;
};

}  // namespace shm_injector
