#include "tools/audit/fixes.h"

#include <format>
#include <nlohmann/json.hpp>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::audit {
namespace {

using Json = nlohmann::ordered_json;

/// A strategic merge patch for a pod or its template. It goes by names, since other webhooks give
/// a pod containers and volumes that its template does not have.
Json merge_patch(const Workload& workload, const Changes& changes) {
  Json spec = Json::object();
  const auto set_volume = [&](const std::string& name, Bytes size) {
    const Json empty_dir = {{"medium", "Memory"}, {"sizeLimit", format_quantity(size)}};
    spec["volumes"].push_back({{"name", name}, {"emptyDir", empty_dir}});
  };
  if (changes.volume) set_volume(changes.volume->name, changes.volume->size);
  if (changes.size) set_volume(workload.volumes.at(changes.size->volume).name, changes.size->size);
  for (const auto& addition : changes.mounts) {
    const Container& container = workload.containers.at(addition.container);
    const Json mount = {{"name", addition.volume}, {"mountPath", keys::kShmPath}};
    spec[container.is_init ? "initContainers" : "containers"].push_back(
        {{"name", container.name}, {"volumeMounts", Json::array({mount})}});
  }
  return {{"spec", spec}};
}

std::string as_shell_word(const Json& json) { return shell_word(json.dump(-1, ' ', true)); }

class Fixer {
 public:
  Fixer(const Finding& finding, const Workload& workload, const Kubectl& kubectl)
      : finding_(finding),
        risk_(finding.risk),
        owner_(finding.owner),
        workload_(workload),
        kubectl_(kubectl) {}

  Fix suggest() && {
    const bool attainable = finding_.reach.is_attainable();
    if (risk_.code == Code::kKubeRayAtLimit) {
      say("Nothing, as long as Ray's object store stays well under the memory limit.");
    } else if (attainable && risk_.webhook_fixes_it) {
      bring_into_reach();
      recreate();
    } else if (attainable && risk_.code == Code::kUnmatchedAccelerator) {
      bring_into_reach();
      edit(std::format("Label the pod template {}=ml", keys::kWorkload),
           {{"metadata", {{"labels", {{keys::kWorkload, "ml"}}}}}});
    } else if (attainable && owner_.kind == "Notebook" && risk_.changes.size &&
               risk_.changes.mounts.empty()) {
      bring_into_reach();
      annotate_notebook();
    } else {
      edit(describe_changes(), merge_patch(workload_, risk_.changes));
    }
    return std::move(fix_);
  }

 private:
  void say(std::string_view sentence) {
    if (!fix_.advice.empty()) fix_.advice += ' ';
    fix_.advice += sentence;
  }

  void run(std::string command) { fix_.commands.push_back(std::move(command)); }

  [[nodiscard]] std::string in_namespace(std::string_view program = "kubectl") const {
    return kubectl_.shell_prefix(program) + " -n " + shell_word(finding_.namespace_name);
  }

  /// With its group, where another API might use the same kind.
  [[nodiscard]] std::string resource() const {
    const auto group = owner_.group.contains('.') ? '.' + owner_.group : "";
    return shell_word(lowercase(owner_.kind) + group + '/' + owner_.name);
  }

  [[nodiscard]] bool rolls_out() const {
    return owner_.group == "apps" && owner_.kind != "ReplicaSet";
  }

  void bring_into_reach() {
    const Reach& reach = finding_.reach;
    if (reach.cause == Cause::kNotInstalled) say("Install shm-injector.");
    if (reach.cause == Cause::kPreview) say("Install shm-injector with this configuration.");
    if (reach.cause == Cause::kReportMode) say("Set mode: apply in the chart's config.");
    if (reach.cause == Cause::kCallFailed) say("Check that the webhook is ready.");
    if (reach.labels.empty()) return;
    say("Opt the namespace in.");
    auto command =
        kubectl_.shell_prefix() + " label namespace " + shell_word(finding_.namespace_name);
    for (const auto& label : reach.labels) command += ' ' + shell_word(label);
    run(command + " --overwrite");
  }

  void recreate() {
    if (rolls_out()) {
      say("Restart the pods.");
      run(std::format("{} rollout restart {}", in_namespace(), resource()));
    } else if (owner_.kind == "DeploymentConfig") {
      say("Restart the pods.");
      run(std::format("{} rollout latest {}", in_namespace("oc"), resource()));
    } else if (owner_.kind == "Pod") {
      say("Create the pod again, which ends what runs in it.");
      replace_pod(Json::object());
    } else {
      say(owner_.kind == "Notebook"
              ? "Restart the notebook once its work is saved."
              : "Delete the pods for their owner to replace; a job may count that as a failure.");
      auto command = in_namespace() + " delete pod";
      for (const auto& pod : finding_.pods) command += ' ' + shell_word(pod);
      run(std::move(command));
    }
  }

  /// A pod's volumes cannot be changed in place. The delete comes first and the create can be
  /// refused, as it always is with the containers that `kubectl debug` leaves, so a copy is kept.
  void replace_pod(Json patch) {
    patch["spec"]["ephemeralContainers"] = nullptr;
    const auto copy =
        shell_word(std::format("{}-{}.shm.json", finding_.namespace_name, owner_.name));
    run(std::format("{} get {} -o json | kubectl patch --local -f - -o json -p {} >{}",
                    in_namespace(), resource(), as_shell_word(patch), copy));
    run(std::format("{} replace --force -f {}", in_namespace(), copy));
  }

  /// Makes `patch` where the owner's kind is known to take one, and otherwise says what to change.
  void edit(const std::string& change, const Json& patch) {
    if (rolls_out() || owner_.kind == "DeploymentConfig") {
      say(change + ", which restarts the pods.");
      run(std::format("{} patch {} -p {}", in_namespace(), resource(),
                      as_shell_word({{"spec", {{"template", patch}}}})));
    } else if (owner_.kind == "Pod") {
      say(change + " and create the pod again, which ends what runs in it.");
      replace_pod(patch);
    } else if (owner_.kind == "Job") {
      say(change + " in the Job's manifest, and create it again: its template cannot be changed.");
    } else {
      say(change + "; only new pods get it.");
      run(std::format("{} edit {}", in_namespace(), resource()));
    }
  }

  void annotate_notebook() {
    say("Give the notebook a size, and stop and start it once its work is saved.");
    const auto annotate = std::format("{} annotate {}", in_namespace(), resource());
    run(std::format("{} {}={} {}=true --overwrite", annotate, keys::kSize,
                    format_quantity(risk_.changes.size->size), kubeflow::kStopped));
    run(std::format("{} {}-", annotate, kubeflow::kStopped));
  }

  [[nodiscard]] std::string describe_changes() const {
    const Changes& changes = risk_.changes;
    if (changes.volume) {
      return std::format("Mount a Memory emptyDir of {} at /dev/shm",
                         format_quantity(changes.volume->size));
    }
    if (!changes.mounts.empty()) return "Mount the volume at /dev/shm in each container";
    return "Set the volume's sizeLimit to " + format_quantity(risk_.size.value_or(0));
  }

  const Finding& finding_;
  const Risk& risk_;
  const Owner& owner_;
  const Workload& workload_;
  const Kubectl& kubectl_;
  Fix fix_;
};

}  // namespace

Fix suggest_fix(const Finding& finding, const Workload& workload, const Kubectl& kubectl) {
  return Fixer(finding, workload, kubectl).suggest();
}

}  // namespace shm_injector::audit
