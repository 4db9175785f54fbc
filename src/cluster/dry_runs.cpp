#include "cluster/dry_runs.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <thread>

namespace shm_injector::cluster {
namespace {

constexpr std::chrono::milliseconds kTimeForEachDryRun{20};
constexpr std::chrono::seconds kLargestBurst{1};
constexpr std::chrono::minutes kTimeForAllDryRuns{5};

ApiError without_name(const ApiError& error, const std::string& name) {
  if (!error.is_refusal()) return error;
  std::string cause = error.cause();
  const auto lead = std::format("pods '{}' is forbidden: ", name);
  if (cause.starts_with(lead)) cause.erase(0, lead.size());
  for (auto at = cause.find(name); at != std::string::npos; at = cause.find(name, at))
    cause.replace(at, name.size(), "NAME");
  return {error.status(), cause};
}

}  // namespace

DryRuns::Answer DryRuns::send(Collection collection, nlohmann::json object) {
  if (left_ == 0)
    return std::unexpected(ApiError(0, "The number of dry runs is used up; raise --max-dry-runs"));
  if (spent_ > kTimeForAllDryRuns) {
    return std::unexpected(
        ApiError(0, std::format("The dry runs took more than {}; take fewer workloads at a time",
                                kTimeForAllDryRuns)));
  }
  --left_;
  next_call_ = std::max(next_call_ + kTimeForEachDryRun, Clock::now() - kLargestBurst);
  std::this_thread::sleep_until(next_call_);
  // Kubernetes generates no suffix with a vowel, so no generated name can clash with this one.
  const auto name = object["metadata"]["generateName"].get<std::string>() + "trial";
  object["metadata"]["name"] = name;
  // A template may have fields that only its controller knows and removes, so ignore those.
  collection.query = "dryRun=All&fieldValidation=Ignore";
  const auto start = Clock::now();
  Answer answer;
  try {
    answer = api_.create(collection.path(), object);
  } catch (const ApiError& error) {
    answer = std::unexpected(without_name(error, name));
  }
  spent_ += Clock::now() - start;
  return answer;
}

}  // namespace shm_injector::cluster
