#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/json/json_view.h"
#include "shm_injector/decision.h"
#include "shm_injector/policy.h"

namespace shm_injector {

enum class Outcome : std::uint8_t { kPatched, kUnchanged, kReported };

std::string_view outcome_code(Outcome outcome);

/// What a review was about. Every string is printable ASCII of bounded length.
struct Subject {
  std::string uid;
  std::optional<WorkloadKind> kind;  ///< Absent for anything but a Pod or Notebook.
  std::string operation;
  std::string namespace_name;
  std::string name;  ///< The generateName prefix, until the object has a name.
  bool dry_run = false;
};

/// "Pod", "Notebook" or "other".
std::string_view kind_name(std::optional<WorkloadKind> kind);

struct Answer {
  Subject subject;
  Decision decision;
  Outcome outcome = Outcome::kUnchanged;
  std::string body;  ///< The AdmissionReview to send back.
};

/// Returns the value for `Workload::mps_node`, without calling the API server.
using FindMpsNode = std::function<std::string(const Workload&)>;

/// Answers an admission.k8s.io/v1 AdmissionReview. The request is always allowed, and its object is
/// patched only if we understand it. The error is one line that says why the body is not such a
/// review.
std::expected<Answer, std::string> answer_review(const std::string& body, const Policy& policy,
                                                 JsonParser& parser,
                                                 const FindMpsNode& find_mps_node = {});

}  // namespace shm_injector
