#include "cluster/api_error.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <vector>

#include "shm_injector/text.h"

namespace shm_injector::cluster {

std::string shown_cause(std::string_view cause) {
  constexpr std::size_t kShownBytes = 1000;
  std::string text(trimmed(cause));
  std::ranges::replace(text, '"', '\'');  // Reads better than an escaped quote.
  std::ranges::replace(text, '\n', ' ');
  while (text.ends_with('.')) text.pop_back();
  return printable(text, kShownBytes);
}

ApiError::ApiError(int status, std::string_view cause, std::string_view call)
    : std::runtime_error(std::format("{}{}{}{}", call, call.empty() ? "" : ": ",
                                     status == 0 ? "" : std::format("{} ", status),
                                     shown_cause(cause))),
      status_(status),
      cause_(shown_cause(cause)) {}

bool ApiError::is_refusal() const {
  constexpr std::array kNotAboutTheObject = {401, 408, 429};
  return status_ >= 400 && status_ < 500 && !std::ranges::contains(kNotAboutTheObject, status_) &&
         permission().empty();
}

bool ApiError::is_failure_of_webhook(std::string_view name) const {
  return status_ == 500 &&
         glob_matches(std::format("Internal error occurred: failed calling webhook '{}': *", name),
                      cause_);
}

/// The reply has no field for the permission, so this parses the sentence that Kubernetes puts in
/// every authorizer's refusal.
std::string ApiError::permission() const {
  constexpr std::string_view kSentence =
      "* is forbidden: User '*' cannot * resource '*' in API group '*'*";
  if (!is_forbidden() || !glob_matches(kSentence, cause_)) return "";
  const auto parts = std::ranges::to<std::vector<std::string>>(
      std::views::split(cause_.substr(cause_.find("' cannot ") + 9), '\''));
  const std::string& group = parts.at(3);
  const bool has_namespace = parts.size() > 5 && parts[4] == " in the namespace ";
  return std::format("{} {}{}{} {}", parts[0].substr(0, parts[0].find(' ')), parts[1],
                     group.empty() ? "" : ".", group,
                     has_namespace ? "in the namespace " + parts[5] : "across the cluster");
}

}  // namespace shm_injector::cluster
