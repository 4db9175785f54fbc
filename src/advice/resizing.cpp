#include <format>
#include <nlohmann/json.hpp>
#include <utility>

#include "advice/steps.h"
#include "shm_injector/joblib.h"
#include "shm_injector/keys.h"
#include "shm_injector/mps.h"

namespace shm_injector::advice {
namespace {

Step annotate_with(const std::string& size, const NextPod& next) {
  const auto* kind = next.asks_by_label && next.notebook.empty() ? "label" : "annotation";
  const auto text = std::format("Set the {} {}: {}", kind, keys::kSize, size);
  if (next.notebook.empty()) {
    return {.text = std::format("{} in {}. {}", text, next.recreation.edit, next.recreation.how),
            .lines = {"metadata:", std::format("  {}s: {{{}: {}}}", kind, keys::kSize, size)}};
  }
  // The annotation alone does not restart a notebook.
  return {.text = std::format("{} on the Notebook. {}", text, next.recreation.how),
          .commands = {std::format("{} -n {} annotate {} {}={} --overwrite",
                                   next.kubectl.shell_prefix(), shell_word(next.namespace_name),
                                   shell_word("notebook.kubeflow.org/" + next.notebook),
                                   keys::kSize, size)}};
}

/// The step that adds or resizes a volume in the pod's own spec.
Step write_volume(Bytes size, const NextPod& next) {
  const auto quantity = format_quantity(size);
  const auto empty_dir = std::format("emptyDir: {{medium: Memory, sizeLimit: {}}}", quantity);
  const bool is_new = next.size_source == SizeSource::kNewVolume;
  Step step{.text = std::format("{} the sizeLimit of volume \"{}\" to {}",
                                next.size_source == SizeSource::kSizeLimit
                                    ? "Set"
                                    : "Use an emptyDir with medium: Memory, and set",
                                next.volume, quantity),
            .lines = {empty_dir}};
  if (is_new) {
    step.text = std::format("Mount a memory volume of {} at /dev/shm in each container,", quantity);
    step.lines = {"volumes:", "  - name: dshm", "    " + empty_dir,
                  "containers:", "  - volumeMounts: [{name: dshm, mountPath: /dev/shm}]"};
  }
  step.text += std::format(" in {}.", next.recreation.edit);
  if (size > joblib::kThreshold && !next.joblib_folder.empty()) {
    const auto variable = std::format("{{name: {}, value: {}}}", variables::kJoblibFolder,
                                      nlohmann::json(next.joblib_folder).dump(-1, ' ', true));
    step.text += std::format(
        " So that joblib does not move its arrays into memory, add {} to the container's env.",
        variable);
    if (is_new) step.lines.push_back(std::format("    env: [{}]", variable));
  }
  return step.then({next.recreation.how});
}

Step keep_off_mps_nodes(const Recreation& recreation) {
  const auto& [capable, strategy] = mps::kNodeLabels;
  Step step{
      .text = std::format(
          "The webhook gives no volume to a pod that could land on a node whose GPUs are shared by "
          "MPS. To get a larger /dev/shm, keep the pod off those nodes: in {}, give it a required "
          "node affinity with {} NotIn [\"{}\"] and {} NotIn [\"{}\"]. {}",
          recreation.edit, capable.first, capable.second, strategy.first, strategy.second,
          recreation.how),
      .lines = {
          "affinity:", "  nodeAffinity:", "    requiredDuringSchedulingIgnoredDuringExecution:",
          "      nodeSelectorTerms:", "        - matchExpressions:"}};
  for (const auto& [key, value] : mps::kNodeLabels) {
    step.lines.push_back(
        std::format("            - {{key: {}, operator: NotIn, values: [\"{}\"]}}", key, value));
  }
  return step;
}

}  // namespace

Step step_to_cover(const Coverage& coverage, const std::string& namespace_name,
                   const Kubectl& kubectl) {
  Step step;
  if (!coverage.is_installed) {
    step.text = coverage.cause == MissCause::kNotInstalled ? "Install shm-injector."
                : coverage.cause == MissCause::kPreview
                    ? "Install shm-injector with this configuration."
                    : "Install shm-injector, unless that is done.";
  }
  if (coverage.only_reports) step.then({"Set mode: apply in the chart's config."});
  if (const auto level = coverage.level_to_configure) {
    step.then({std::format("Set match.{}: true in the chart's config, or label the pods {}=ml.",
                           level_name(*level), keys::kWorkload)});
  }
  if (coverage.labels.empty()) return step;
  const Level level = coverage.labelled_level;
  return step.then({.text = std::format(
                        "{}. Before you do, \"{} -n {}{}\" tells whether that is safe.",
                        coverage.cause == MissCause::kLevelTooLow ? "Raise the namespace's level"
                        : coverage.namespace_is_known             ? "Opt the namespace in"
                                                      : "Opt the namespace in, unless that is done",
                        kubectl.shell_prefix("shm-injector check"), shell_word(namespace_name),
                        level == Level::kTrue ? "" : std::format(" --{}", level_name(level))),
                    .commands = {label_command(kubectl, namespace_name, coverage)}});
}

Step step_to_resize(Bytes size, const NextPod& next) {
  switch (next.size_source) {
    case SizeSource::kAnnotation: return annotate_with(format_quantity(size), next);
    case SizeSource::kSizeLimit:
    case SizeSource::kOtherVolume:
    case SizeSource::kNewVolume: return write_volume(size, next);
    case SizeSource::kPlacement: return keep_off_mps_nodes(next.recreation);
    case SizeSource::kLargerNode:
      return {"The volume is as large as its node allows. Look for a leak, or use a larger node."};
    case SizeSource::kNode:
      return {
          "This pod has a /dev/shm of its node, of a device plugin or of its runtime, which a "
          "volume would hide. Ask the admin to clear or enlarge that one."};
  }
  std::unreachable();
}

}  // namespace shm_injector::advice
