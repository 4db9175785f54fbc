#include "webhook/reviewer.h"

#include <utility>

#include "support/log.h"
#include "webhook/review.h"

namespace shm_injector {
namespace {

/// Logs only names and codes. Most sentences quote the object, so they stay out of the log.
void log_decision(const Answer& answer) {
  const auto& [subject, decision, outcome, body] = answer;
  const bool unreadable = decision.reason == Reason::kUnreadable;
  log::routine("decided", {{"kind", kind_name(subject.kind)},
                           {"operation", subject.operation},
                           {"namespace", subject.namespace_name},
                           {"name", subject.name},
                           {"outcome", outcome_code(outcome)},
                           {"reason", reason_code(decision.reason)},
                           {"size", decision.size.transform(format_quantity).value_or("")},
                           {"matched", decision.matched},
                           {"cause", unreadable ? std::string_view(decision.sentence) : ""},
                           {"dry_run", subject.dry_run ? "true" : ""},
                           {"uid", subject.uid}});
}

}  // namespace

Reviewer::Reviewer(const Policy& policy, Metrics& metrics, FindMpsNode find_mps_node)
    : policies_{policy, policy.at(Level::kAuto), policy.at(Level::kAll)},
      metrics_(metrics),
      find_mps_node_(std::move(find_mps_node)) {}

std::expected<std::string, std::string> Reviewer::review(Level level, const std::string& body) {
  const Policy& policy = policies_.at(std::to_underlying(level));
  const auto start = std::chrono::steady_clock::now();
  auto answer = parsers_.with_parser(body.size(), [&](JsonParser& parser) {
    return answer_review(body, policy, parser, find_mps_node_);
  });
  if (!answer) return std::unexpected(std::move(answer.error()));
  metrics_.count_answer(*answer, std::chrono::steady_clock::now() - start);
  log_decision(*answer);
  return std::move(answer->body);
}

}  // namespace shm_injector
