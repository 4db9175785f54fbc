#include "tools/manifests/template_remarks.h"

#include <format>
#include <set>

#include "advice/assessment.h"
#include "shm_injector/keys.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"
#include "shm_injector/text.h"
#include "tools/manifests/dry_run.h"

namespace shm_injector::remarks {
namespace {

std::string_view place_for_keys(const PodTemplate& pods) {
  const auto& makers = pods.object.made_by;
  if (!makers.empty() && makers.back()->ignores_own_metadata) return makers.back()->keys_go;
  return pods.kind == WorkloadKind::kNotebook ? "the Notebook's own metadata"
                                              : "the pod template's metadata";
}

void for_each_map(const yaml::Node& node, const auto& visit) {
  if (!node.fields.empty()) visit(node);
  for (const auto& item : node.items) for_each_map(item, visit);
  for (const auto& field : node.fields) for_each_map(field.value, visit);
}

void warn_of_unused_keys(const PodTemplate& pods, const Workload& workload,
                         WorkloadReport& report) {
  if (pods.unused_metadata == nullptr) return;
  for (const auto key : {keys::kWorkload, keys::kSize, keys::kInject}) {
    if (workload.label(key) || workload.annotation(key)) continue;
    for (const char* map : {"labels", "annotations"}) {
      const yaml::Field* field = (*pods.unused_metadata)[map].find(key);
      if (field == nullptr) continue;
      report.warnings.push_back(std::format("{} on line {} does not reach the pods; move it to {}",
                                            key, field->line, place_for_keys(pods)));
    }
  }
}

}  // namespace

void on_misplaced_fields(const PodTemplate& pods, const Workload& workload,
                         WorkloadReport& report) {
  warn_of_unused_keys(pods, workload, report);
  if (workload.label(keys::kSize).value_or("").contains('%')) {
    report.warnings.push_back(std::format(
        "the API server refuses a label with %, so write {} as an annotation", keys::kSize));
  }
  if (pods.shape != PodTemplate::Shape::kWhole) return;
  const auto warn = [&](const yaml::Field* field, std::string_view place) {
    if (field == nullptr) return;
    report.warnings.push_back(std::format("{} on line {} belongs in {}, and has no effect here",
                                          field->key, field->line, place));
  };
  warn(pods.spec->find("volumeMounts"), "a container");
  for (const auto& container : (*pods.spec)["containers"].items) {
    warn(container.find("volumes"), pods.argo ? "the template" : "the pod's spec");
  }
}

void on_volumes_without_spec(const PodTemplate& pods, WorkloadReport& report) {
  if (pods.has_spec()) return;
  const yaml::Node& spec = (*pods.object.node)["spec"];
  std::set<std::string_view> mounted;
  for_each_map(spec, [&](const yaml::Node& mount) {
    if (clean_path(mount["mountPath"].text) == keys::kShmPath) mounted.insert(mount["name"].text);
  });
  for_each_map(spec, [&](const yaml::Node& volume) {
    const yaml::Node& empty_dir = volume["emptyDir"];
    if (empty_dir["medium"].text != "Memory" || !mounted.contains(volume["name"].text)) return;
    const std::string& size = empty_dir["sizeLimit"].text;
    report.notes.push_back(std::format(
        "its pods mount the {} memory volume {} on line {} at /dev/shm",
        size.empty() ? "unsized" : printable(size), in_quotes(volume["name"].text), volume.line));
  });
}

void on_small_size(const Workload& workload, const Rules& rules, WorkloadReport& report) {
  if (report.reason != reason_code(Reason::kAuthorSized)) return;
  const Bytes ours = work_out_size(workload, *find_main_container(workload, rules), rules).size;
  if (!is_far_below(report.size.value(), ours)) return;
  report.notes.push_back(
      std::format("its hard-coded {} is far below the {} that the pod would get without it",
                  describe_size(*report.size), format_quantity(ours)));
}

void on_level(const Workload& workload, const Rules& rules, bool takes_flag,
              WorkloadReport& report) {
  if (rules.match.automatic || is_ml(workload, rules) || find_exclusion(workload, rules)) return;
  const auto match = find_match(workload, at_level(rules, Level::kAuto));
  if (!match) return;
  const auto command =
      advice::label_command({}, report.namespace_name.empty() ? "NAMESPACE" : report.namespace_name,
                            advice::coverage_at_auto(true));
  report.notes.push_back(std::format("the level auto would take it ({}); {}run: {}", *match,
                                     takes_flag ? "add --auto here, and for the webhook " : "",
                                     command));
}

void on_stated_need(const TemplateReading& reading, const Rules& rules, DryRunner* cluster,
                    JsonParser& parser, WorkloadReport& report) {
  const Workload& workload = reading.workload;
  const Container* main = find_main_container(workload, rules);
  if (main == nullptr || !report.size || reading.fault) return;
  const auto pod = parser.parse(reading.pod_json);
  if (!pod) return;
  advice::ShmState state{.size = report.size, .memory_limit = workload.memory_limit_of(*main)};
  (*pod)["spec"]["containers"].for_each_item([&](JsonView container) {
    if (container["name"].scalar_text() != main->name) return;
    state.need = cluster::read_stated_need(container).value_or(cluster::StatedNeed{});
  });
  const auto condition = condition_of(state);
  if (condition != advice::Condition::kBelowArguments) return;
  auto next = advice::next_pod_under(
      state.memory_limit, rules,
      cluster != nullptr ? cluster->webhooks_for(report.namespace_name).snapshot().limit_ranges
                         : cluster::LimitRanges{},
      report.namespace_name);
  next.recreation.how = "Only new pods get it.";
  next.asks_by_label = workload.asks_by_label();
  report.notes.push_back(describe(state, condition) + ' ' + assess(state, next).paragraph());
}

}  // namespace shm_injector::remarks
