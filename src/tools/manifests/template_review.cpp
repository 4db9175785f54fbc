#include "tools/manifests/template_review.h"

#include <algorithm>
#include <format>
#include <utility>

#include "formats/json/json_patch.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"
#include "tools/manifests/argo_pod.h"
#include "tools/manifests/dry_run.h"
#include "tools/manifests/template_reader.h"
#include "tools/manifests/template_remarks.h"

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

/// Adds a note for anything that could keep the change from being made as reported.
void add_notes(const PodTemplate& pods, const Rules& rules, ChangedBy changed_by,
               WorkloadReport& report) {
  if (!report.changes) return;
  const std::string& kind = pods.object.kind;
  if (kind.ends_with("ServingRuntime") || kind.ends_with("TrainingRuntime")) {
    report.notes.emplace_back(
        "a workload that uses this runtime may set other resources, and then needs another size");
  }
  if (changed_by != ChangedBy::kWebhook) return;
  if (report.namespace_name == "kube-system") {
    report.notes.emplace_back("the webhook is never called for kube-system");
  } else if (rules.mode == Mode::kReport) {
    report.notes.emplace_back("in report mode the webhook only reports this, and changes nothing");
  }
}

struct Obstacle {
  std::string_view reason;
  std::string sentence;
};

std::string describe_built_pods(const PodTemplate& pods, const Decision& decision,
                                const Rules& rules) {
  std::string sentence = "its controller builds the pods; the webhook will see them, and ";
  if (decision.reason != Reason::kNotMl) {
    sentence += "size /dev/shm from their memory limit";
  } else if (rules.match.automatic) {
    sentence += "take those with an accelerator, a well-known ML image or our label";
  } else {
    sentence += "take only those with our label";
  }
  const auto& makers = pods.object.made_by;
  const bool place_is_known = !makers.empty() && !makers.back()->keys_go.empty();
  return std::format("{}; {} and {} go in {}", sentence, keys::kWorkload, keys::kSize,
                     place_is_known ? makers.back()->keys_go
                                    : "whichever metadata the controller passes on to its pods");
}

/// The pod as the webhook sees it, once the platform has mounted its own volume.
Workload with_volume_of(const Preset& supplier, Workload pod, const Rules& rules) {
  auto holder = pod.containers.begin() + (find_main_container(pod, rules) - pod.containers.data());
  Volume volume{supplier.shm.volume.empty() ? "dshm" : supplier.shm.volume,
                VolumeKind::kMemoryEmptyDir};
  if (supplier.shm.safe_at_limit) {  // KubeRay goes by the first container's memory.
    holder = std::ranges::find(pod.containers, false, &Container::is_init);
    volume.size_limit = holder->memory_limit ? holder->memory_limit : holder->memory_request;
  }
  if (holder->shm_mount() != nullptr) return pod;
  holder->mounts.push_back({volume.name, std::string(keys::kShmPath)});
  pod.volumes.push_back(std::move(volume));
  return pod;
}

/// Why the decision for this template is not the one that its pods will get.
std::optional<Obstacle> find_obstacle(const PodTemplate& pods, const TemplateReading& reading,
                                      const Decision& decision, const Rules& rules,
                                      bool is_left_to_supplier) {
  if (pods.shape == PodTemplate::Shape::kText) {
    return {
        {"no-pod-template",
         "the manifest that it embeds as text was not judged; save that to a file, and run this "
         "command on it"}};
  }
  if (decision.reason == Reason::kOptedOut) return std::nullopt;
  if (pods.shape == PodTemplate::Shape::kOther) {
    return {{"no-pod-template", describe_built_pods(pods, decision, rules)}};
  }
  const bool spec_counts =
      rules.match.accelerators || rules.match.automatic || !rules.match.images.empty();
  if (decision.reason == Reason::kNotMl && (reading.has_spec || !spec_counts)) return std::nullopt;
  if (pods.shape == PodTemplate::Shape::kNoImage) {
    return {
        {"partial-template", "no container has an image, so this is a patch to another template"}};
  }
  if (const auto& fault = reading.fault) {
    return {{fault->is_parameter ? kUnresolvedParameter : reason_code(Reason::kUnreadable),
             fault->sentence}};
  }
  if (is_left_to_supplier) {
    return {{"controller-supplied",
             pods.supplier->title + " mounts a /dev/shm of its own in these pods"}};
  }
  return std::nullopt;
}

}  // namespace

TemplateReview review_template(const PodTemplate& pods, const ManifestOptions& options,
                               JsonParser& parser) {
  const ChangedBy changed_by = options.changed_by;
  const ManifestObject& object = pods.object;
  auto namespace_name =
      object.namespace_name.empty() ? options.default_namespace : object.namespace_name;
  if (options.cluster != nullptr && namespace_name.empty())
    namespace_name = options.cluster->current_namespace();
  const Rules rules = options.cluster != nullptr
                          ? options.cluster->rules_in(namespace_name)
                          : at_level(options.policy.rules_for(namespace_name), options.level);

  TemplateReading reading = read_template(pods, parser);
  Decision decision =
      decide(reading.workload, rules,
             changed_by == ChangedBy::kAuthor ? authors_marking(object) : Marking{});

  bool is_left_to_supplier = false;
  if (pods.supplier != nullptr && decision.reason == Reason::kAdded) {
    is_left_to_supplier = !reading.workload.size_request();
    if (changed_by == ChangedBy::kWebhook) {
      decision = decide(with_volume_of(*pods.supplier, reading.workload, rules), rules);
      is_left_to_supplier =
          decision.reason != Reason::kAdded && decision.reason != Reason::kResized;
    }
  }
  TemplateReview review{.report = {.line = pods.line,
                                   .kind = printable(object.kind),
                                   .namespace_name = printable(namespace_name),
                                   .name = printable(object.name, kMaxNameBytes),
                                   .pointer = printable(pods.pointer, kMaxPointerBytes)}};
  WorkloadReport& report = review.report;
  if (pods.shape != PodTemplate::Shape::kText) report.matched = decision.matched;
  if (auto obstacle = find_obstacle(pods, reading, decision, rules, is_left_to_supplier)) {
    if (is_left_to_supplier && reading.workload.size_request()) {
      const Container& main = *find_main_container(reading.workload, rules);
      if (auto fault = work_out_size(reading.workload, main, rules).annotation_fault)
        report.warnings.push_back(*std::move(fault));
    }
    report.reason = obstacle->reason;
    report.sentence = std::move(obstacle->sentence);
    if (reading.fault && pods.shape == PodTemplate::Shape::kWhole)
      report.line = reading.fault->line;
  } else if (options.cluster != nullptr && pods.shape == PodTemplate::Shape::kWhole &&
             !reading.fault) {
    reading.workload = options.cluster->judge(pods, reading, namespace_name, report);
  } else {
    if (changed_by == ChangedBy::kWebhook && pods.kind == WorkloadKind::kNotebook &&
        !decision.main_container.empty()) {
      add_companions(reading.workload, *find_main_container(reading.workload, rules), rules,
                     decision.changes);
    }
    report.take(decision);
    if (!report.main_container.empty()) report.notes = std::move(reading.notes);
    if (changed_by == ChangedBy::kAuthor) {
      review.patch =
          pods.argo ? pods.argo->patch(decision.changes, pods.pointer)
                    : json_patch(reading.workload, decision.changes, {.pod_spec = pods.pointer});
    }
  }
  remarks::on_misplaced_fields(pods, reading.workload, report);
  remarks::on_volumes_without_spec(pods, report);
  remarks::on_small_size(reading.workload, rules, report);
  remarks::on_stated_need(reading, rules, options.cluster, parser, report);
  remarks::on_level(reading.workload, rules, options.cluster == nullptr, report);
  add_notes(pods, rules, changed_by, report);
  return review;
}

}  // namespace shm_injector
