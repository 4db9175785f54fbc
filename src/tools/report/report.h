#pragma once

#include <compare>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "advice/assessment.h"
#include "cluster/snapshot.h"

/// The report that every tool ends with. One printer writes it, and works out the exit code from
/// it.
namespace shm_injector::report {

using Json = nlohmann::ordered_json;

/// In order from the mildest to the most serious.
enum class Result : std::uint8_t { kPassed, kSkipped, kNote, kWarning, kNotChecked, kFailed };

std::string_view code_of(Result result);

struct WorkloadName {
  std::string namespace_name;
  cluster::Owner owner;

  friend auto operator<=>(const WorkloadName&, const WorkloadName&) = default;
};

/// One result of a tool. All of its text is safe to print.
struct Finding {
  std::string code;  ///< A stable code, or empty for a cure that serves several findings.
  std::string subject;
  Result result = Result::kNotChecked;  ///< The default, until a check sets it.
  std::string sentence;                 ///< Empty if the row says everything.
  advice::Step cure;
  std::string cause;       ///< A stable code for the cause, if the tool knows it.
  std::string permission;  ///< The missing permission, if that is why this was not checked.
  std::set<WorkloadName> workloads;
  std::vector<std::string> row;  ///< Its cells in the table, if it has any.
  Json fields;                   ///< Its entry in the tool's JSON list, if it has one.

  /// A not-checked finding with this code and subject, which says what could not be read.
  [[nodiscard]] Finding unchecked(const cluster::Unread& unread) const;
  [[nodiscard]] Finding unchecked(const cluster::ApiError& error) const;
};

struct Report {
  std::vector<std::string> remarks;  ///< Printed on standard error.
  std::vector<std::string> columns;
  std::vector<Finding> findings;
  std::vector<std::string> closing;  ///< The last paragraphs. The first is the summary.
  std::vector<std::string> caveats;  ///< What may be out of date, or is not ruled out.
  Json fields;                       ///< The tool's own fields in the JSON output.
  std::string list_name;             ///< The JSON field that lists the findings.

  void add_unread(const std::vector<cluster::Unread>& unread, const std::string& code = "unread");
  /// The most serious result of any finding.
  [[nodiscard]] Result result() const;
  [[nodiscard]] Json to_json() const;
};

inline Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// The `suggestion` that the tools print. It is null unless the cure is a larger /dev/shm.
Json suggestion_json(const advice::Assessment& assessment);

}  // namespace shm_injector::report
