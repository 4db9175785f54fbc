#include "webhook/review.h"

#include <format>
#include <utility>

#include "formats/json/json_patch.h"
#include "formats/json/json_writer.h"
#include "formats/json/workload_reader.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr std::string_view kApiVersion = "admission.k8s.io/v1";
constexpr std::string_view kKind = "AdmissionReview";

struct DecidedWorkload {
  Decision decision;
  Workload workload;
};

/// Reads a field of the review itself, where an odd value must not stop us from answering.
std::string_view text_at(JsonView value, std::initializer_list<std::string_view> path) {
  for (const auto key : path) value = value.is_object() ? value[key] : JsonView();
  return value.is_string() ? value.string() : "";
}

std::optional<WorkloadKind> read_kind(JsonView type) {
  const auto group = text_at(type, {"group"});
  const auto version = text_at(type, {"version"});
  const auto kind = text_at(type, {"kind"});
  if (group.empty() && version == "v1" && kind == "Pod") return WorkloadKind::kPod;
  if (group == "kubeflow.org" && kind == "Notebook" &&
      (version == "v1" || version == "v1beta1" || version == "v1alpha1")) {
    return WorkloadKind::kNotebook;
  }
  return std::nullopt;
}

Subject read_subject(JsonView request) {
  auto name = text_at(request, {"name"});
  if (name.empty()) name = text_at(request, {"object", "metadata", "generateName"});
  return {.uid = printable(text_at(request, {"uid"})),
          .kind = read_kind(request["kind"]),
          .operation = printable(text_at(request, {"operation"})),
          .namespace_name = printable(text_at(request, {"namespace"})),
          .name = printable(name, kMaxNameBytes),
          .dry_run = request["dryRun"].is_true()};
}

DecidedWorkload unreadable(std::string_view what, std::string_view cause) {
  auto sentence = std::format("the {} was not understood: {}", what, cause);
  return {.decision = {.reason = Reason::kUnreadable,
                       .sentence = sentence,
                       .warnings = {"/dev/shm is left as it is, as " + sentence}}};
}

DecidedWorkload judge(JsonView request, const Subject& subject, const Rules& rules,
                      const FindMpsNode& find_mps_node) {
  const auto read = [&](JsonView object) {
    auto workload = read_object(*subject.kind, object);
    if (workload && find_mps_node) workload->mps_node = find_mps_node(*workload);
    return workload;
  };
  const bool is_pod = subject.kind == WorkloadKind::kPod;
  const bool is_update = subject.operation == "UPDATE";
  // The only update of a Pod that concerns us is a resize.
  const std::string_view subresource = is_pod && is_update ? "resize" : "";
  if (!subject.kind || (subject.operation != "CREATE" && !is_update) ||
      text_at(request, {"subResource"}) != subresource) {
    return {.decision = {
                .reason = Reason::kUnsupportedRequest,
                .sentence = "only new or resized Pods and new or updated Notebooks are handled"}};
  }
  auto workload = read(request["object"]);
  if (!workload) return unreadable("object", workload.error());
  if (!is_update) {
    return {.decision = is_pod ? decide(*workload, rules) : decide_new_notebook(*workload, rules),
            .workload = std::move(*workload)};
  }
  const auto before = read(request["oldObject"]);
  if (!before) return unreadable("old object", before.error());
  return {.decision = (is_pod ? decide_resize : decide_notebook_update)(*before, *workload, rules),
          .workload = std::move(*workload)};
}

Outcome outcome_of(const Decision& decision, Mode mode) {
  if (decision.changes.empty()) return Outcome::kUnchanged;
  // Even report mode must not restart a running notebook.
  const bool applies = mode == Mode::kApply || decision.reason == Reason::kRestored;
  return applies ? Outcome::kPatched : Outcome::kReported;
}

std::vector<std::string> report(const Decision& decision) {
  std::vector lines = {decision.changes.volume || decision.changes.size
                           ? std::format("report mode, would set /dev/shm to {}: {}",
                                         format_quantity(decision.size.value_or(0)),
                                         decision.sentence)
                           : "report mode, nothing was changed: " + decision.sentence};
  if (const auto more = describe_companions(decision.changes); !more.empty()) {
    lines.push_back("report mode, would add " + more);
  }
  return lines;
}

std::string write_response(std::string_view uid, const DecidedWorkload& decided, Outcome outcome) {
  const auto& [decision, workload] = decided;
  auto warnings = decision.warnings;
  if (outcome == Outcome::kReported) warnings.insert_range(warnings.begin(), report(decision));
  JsonWriter out;
  const auto write_fields = [&] {
    out.key("uid").string(uid);
    out.key("allowed").raw("true");
    if (outcome == Outcome::kPatched) {
      const auto pointers = WorkloadPointers::of(workload.kind);
      out.key("patchType").string("JSONPatch");
      out.key("patch").base64(json_patch_text(workload, decision.changes, pointers));
    }
    if (warnings.empty()) return;
    out.key("warnings").array([&] {
      for (const auto& warning : warnings) out.string(std::string(keys::kWarningPrefix) + warning);
    });
  };
  out.object([&] {
    out.key("apiVersion").string(kApiVersion);
    out.key("kind").string(kKind);
    out.key("response").object(write_fields);
  });
  return std::move(out).text();
}

}  // namespace

std::string_view outcome_code(Outcome outcome) {
  switch (outcome) {
    case Outcome::kPatched: return "patched";
    case Outcome::kUnchanged: return "unchanged";
    case Outcome::kReported: return "reported";
  }
  std::unreachable();
}

std::string_view kind_name(std::optional<WorkloadKind> kind) {
  if (!kind) return "other";
  return *kind == WorkloadKind::kPod ? "Pod" : "Notebook";
}

std::expected<Answer, std::string> answer_review(const std::string& body, const Policy& policy,
                                                 JsonParser& parser,
                                                 const FindMpsNode& find_mps_node) {
  const auto review = parser.parse(body, body.capacity() - body.size());
  if (!review) return std::unexpected("the body cannot be read: " + review.error());
  if (text_at(*review, {"apiVersion"}) != kApiVersion || text_at(*review, {"kind"}) != kKind) {
    return std::unexpected(std::format("the body is not an {} {}", kApiVersion, kKind));
  }
  const auto uid = text_at(*review, {"request", "uid"});
  if (uid.empty()) return std::unexpected("the review has no request.uid");
  if (uid.size() > kMaxNameBytes) return std::unexpected("the review's request.uid is too long");

  const auto request = (*review)["request"];
  Answer answer{.subject = read_subject(request)};
  const Rules& rules = policy.rules_for(answer.subject.namespace_name);
  DecidedWorkload decided = judge(request, answer.subject, rules, find_mps_node);
  answer.outcome = outcome_of(decided.decision, rules.mode);
  answer.body = write_response(uid, decided, answer.outcome);
  answer.decision = std::move(decided.decision);
  return answer;
}

}  // namespace shm_injector
