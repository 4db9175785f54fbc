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

/// What every tool ends with. One printer writes it, and the exit code follows from it alone.
namespace shm_injector::report {

using Json = nlohmann::ordered_json;

/// The mildest first.
enum class Result : std::uint8_t { kPassed, kSkipped, kNote, kWarning, kNotChecked, kFailed };

std::string_view code_of(Result result);

struct WorkloadName {
  std::string namespace_name;
  cluster::Owner owner;

  friend auto operator<=>(const WorkloadName&, const WorkloadName&) = default;
};

/// All text is printable.
struct Finding {
  std::string code;  ///< Stable. It is empty for a cure that serves several findings.
  std::string subject;
  Result result = Result::kNotChecked;  ///< Until someone has looked.
  std::string sentence;                 ///< Empty if the row says all.
  advice::Step cure;
  std::string cause;       ///< A stable code, where the tool knows why.
  std::string permission;  ///< The one for lack of which this was not checked.
  std::set<WorkloadName> workloads;
  std::vector<std::string> row;  ///< Its cells in the table, if it has any.
  Json fields;                   ///< Its entry in the tool's JSON list, if it has one.

  /// This finding as not checked, for that reason.
  [[nodiscard]] Finding unchecked(const cluster::Unread& unread) const;
  [[nodiscard]] Finding unchecked(const cluster::ApiError& error) const;
};

struct Report {
  std::vector<std::string> remarks;  ///< For standard error.
  std::vector<std::string> columns;
  std::vector<Finding> findings;
  std::vector<std::string> closing;  ///< Paragraphs, of which the first sums up.
  std::vector<std::string> caveats;  ///< What may be out of date, or is not ruled out.
  Json fields;                       ///< The tool's own, in JSON.
  std::string list_name;             ///< The field that gets the findings' entries.

  void add_unread(const std::vector<cluster::Unread>& unread, const std::string& code = "unread");
  /// The gravest of the findings'.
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
