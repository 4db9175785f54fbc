#include "tools/manifests/template_review.h"

#include <algorithm>
#include <format>
#include <utility>

#include "formats/json/json_patch.h"
#include "shm_injector/decision.h"
#include "shm_injector/text.h"
#include "tools/manifests/template_reader.h"

namespace shm_injector {
namespace {

constexpr std::size_t kMaxPointerBytes = 1024;

Marking authors_marking(const ManifestObject& object) {
  // A StatefulSet's claim replaces any volume of the same name.
  const bool is_claimed = std::ranges::any_of(
      (*object.node)["spec"]["volumeClaimTemplates"].items, [](const yaml::Node& claim) {
        return claim["metadata"]["name"].text == kAuthorsMarking.volume_name;
      });
  return is_claimed ? Marking{.volume_name = "dshm-memory", .annotate = false} : kAuthorsMarking;
}

void warn_of_unused_keys(const PodTemplate& pods, const Workload& workload,
                         WorkloadReport& report) {
  if (pods.unused_metadata == nullptr) return;
  for (const auto key : {keys::kWorkload, keys::kSize, keys::kInject}) {
    if (workload.label(key) || workload.annotation(key)) continue;
    for (const char* map : {"labels", "annotations"}) {
      const yaml::Field* field = (*pods.unused_metadata)[map].find(key);
      if (field == nullptr) continue;
      report.warnings.push_back(std::format(
          "{} on line {} does not reach the pods; move it to the {} metadata", key, field->line,
          pods.kind == WorkloadKind::kNotebook ? "Notebook's own" : "pod template's"));
    }
  }
}

/// What is true of this template that the decision for one pod cannot tell.
void add_notes(const PodTemplate& pods, const Rules& rules, Actor actor, WorkloadReport& report) {
  if (!report.changes) return;
  const std::string& kind = pods.object.kind;
  if (kind.ends_with("ServingRuntime") || kind.ends_with("TrainingRuntime")) {
    report.notes.emplace_back(
        "what uses this runtime may replace the resources that its size follows");
  }
  if (actor != Actor::kWebhook) return;
  if (report.namespace_name == "kube-system") {
    report.notes.emplace_back("the webhook is never called for kube-system");
  } else if (rules.mode == Mode::kReport) {
    report.notes.emplace_back("in report mode the webhook only says so, and changes nothing");
  }
}

struct Obstacle {
  std::string_view reason;
  std::string sentence;
};

/// Why the decision for this template is not the one that its pods will get.
std::optional<Obstacle> find_obstacle(const PodTemplate& pods, const TemplateReading& reading,
                                      const Decision& decision, const Rules& rules) {
  // Labels alone settle these, unless accelerators count and the resources could not be read.
  const bool is_not_ml =
      decision.reason == Reason::kNotMl && !(reading.fault && rules.match.accelerators);
  if (decision.reason == Reason::kOptedOut) return std::nullopt;
  if (pods.shape == PodTemplate::Shape::kOther) {
    return {{"no-pod-template", "its controller builds the pod, which cannot be judged from here"}};
  }
  if (is_not_ml) return std::nullopt;
  if (pods.shape == PodTemplate::Shape::kNoImage) {
    return {
        {"partial-template", "no container has an image, so this is a patch to another template"}};
  }
  if (const auto& fault = reading.fault) {
    return {{fault->is_parameter ? "unresolved-parameter" : reason_code(Reason::kUnreadable),
             fault->sentence}};
  }
  if (pods.object.group == "ray.io" && decision.reason == Reason::kAdded &&
      !reading.workload.annotation(keys::kSize)) {
    return {{"controller-supplied", "KubeRay mounts a /dev/shm of its own in Ray containers"}};
  }
  return std::nullopt;
}

}  // namespace

TemplateReview review_template(const PodTemplate& pods, const ManifestOptions& options, Actor actor,
                               JsonParser& parser) {
  const ManifestObject& object = pods.object;
  const auto& namespace_name =
      object.namespace_name.empty() ? options.default_namespace : object.namespace_name;
  Rules rules = options.policy.rules_for(namespace_name);
  rules.match.all |= options.all;

  TemplateReading reading = read_template(pods, parser);
  Decision decision = decide(reading.workload, rules,
                             actor == Actor::kAuthor ? authors_marking(object) : Marking{});

  TemplateReview review{.report = {.line = pods.line,
                                   .kind = printable(object.kind),
                                   .namespace_name = printable(namespace_name),
                                   .name = printable(object.name, kMaxNameBytes),
                                   .pointer = printable(pods.pointer, kMaxPointerBytes)}};
  WorkloadReport& report = review.report;
  if (auto obstacle = find_obstacle(pods, reading, decision, rules)) {
    report.reason = obstacle->reason;
    report.sentence = std::move(obstacle->sentence);
    if (reading.fault && pods.shape == PodTemplate::Shape::kWhole)
      report.line = reading.fault->line;
  } else {
    report.reason = reason_code(decision.reason);
    report.sentence = std::move(decision.sentence);
    report.changes = !decision.changes.empty();
    report.size = decision.size;
    report.main_container = printable(decision.main_container);
    report.warnings = std::move(decision.warnings);
    if (!report.main_container.empty()) report.notes = std::move(reading.notes);
    if (actor == Actor::kAuthor) {
      review.patch = json_patch(reading.workload, decision.changes, {.pod_spec = pods.pointer});
    }
  }
  warn_of_unused_keys(pods, reading.workload, report);
  add_notes(pods, rules, actor, report);
  return review;
}

}  // namespace shm_injector
