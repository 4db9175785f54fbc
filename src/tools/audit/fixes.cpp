#include "tools/audit/fixes.h"

#include <algorithm>
#include <format>
#include <map>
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
  std::map<std::size_t, Json> additions;
  for (const auto& mount : changes.mounts) {
    additions[mount.container]["volumeMounts"].push_back(
        {{"name", mount.volume}, {"mountPath", keys::kShmPath}});
  }
  for (const auto& [container, name, value] : changes.variables)
    additions[container]["env"].push_back({{"name", name}, {"value", value}});
  for (const auto& [index, fields] : additions) {
    const Container& container = workload.containers.at(index);
    Json entry = {{"name", container.name}};
    entry.update(fields);
    spec[container.is_init ? "initContainers" : "containers"].push_back(std::move(entry));
  }
  return {{"spec", spec}};
}

std::string as_shell_word(const Json& json) { return shell_word(json.dump(-1, ' ', true)); }

class Fixer {
 public:
  Fixer(const Finding& finding, const Pod& pod, const Snapshot& snapshot, const Kubectl& kubectl)
      : finding_(finding),
        risk_(finding.risk),
        owner_(finding.owner),
        workload_(pod.workload),
        renewal_(advice::renewal_of(pod, snapshot)),
        rollout_(snapshot.rollout_of(pod)),
        kubectl_(kubectl) {}

  Fix suggest() && {
    const bool attainable = finding_.reach.is_attainable();
    if (risk_.code == Code::kFailed || risk_.code == Code::kCrashLoop) {
      say(std::format(
          "\"shm-injector doctor -n {} --pod {}\" tells whether /dev/shm was the cause.",
          shell_word(finding_.namespace_name), shell_word(finding_.pods.front())));
    }
    if (risk_.code == Code::kCrashLoop) return std::move(fix_);
    if (!risk_.steps.empty()) {
      take_steps();
    } else if (attainable && (risk_.webhook_fixes_it || is_unmatched(risk_.code))) {
      bring_into_reach();
      renew_pods();
    } else if (attainable && risk_.changes.size && risk_.changes.mounts.empty() &&
               is_sized_by_annotation()) {
      bring_into_reach();
      annotate_with_size();
    } else {
      edit_spec();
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

  /// Whether the volume is out of its user's reach, or the annotation is the easier way to it.
  [[nodiscard]] bool is_sized_by_annotation() const {
    return owner_.kind == "Notebook" ||
           supplier_of(workload_, workload_.volumes.at(risk_.changes.size->volume)) != nullptr;
  }

  void take_steps() {
    if (risk_.steps_need_webhook) bring_into_reach();
    for (const auto& step : risk_.steps) {
      say(step.text);
      if (!step.command.empty()) run(step.command);
    }
    if (renewal_.rolls_out && risk_.steps.front().remedy == advice::Remedy::kRecreatePod)
      restart_pods();
  }

  void bring_into_reach() {
    const Reach& reach = finding_.reach;
    if (reach.cause == Cause::kNotInstalled) say("Install shm-injector.");
    if (reach.cause == Cause::kPreview) say("Install shm-injector with this configuration.");
    if (reach.only_reports) say("Set mode: apply in the chart's config.");
    if (reach.cause == Cause::kCallFailed) say("Check that the webhook is ready.");
    if (const auto level = reach.level_to_configure) {
      say(std::format("Set match.{}: true in the chart's config, or label the pods {}=ml.",
                      level_name(*level), keys::kWorkload));
    }
    if (reach.labels.empty()) return;
    if (reach.cause == Cause::kLevelTooLow) {
      say("Raise the namespace's level.");
    } else {
      say(reach.namespace_is_known ? "Opt the namespace in."
                                   : "Opt the namespace in, unless it is.");
    }
    const Level level = reach.labelled_level;
    say(std::format("Before you do, \"{} -n {}{}\" tells whether that is safe.",
                    kubectl_.shell_prefix("shm-injector check"),
                    shell_word(finding_.namespace_name),
                    level == Level::kTrue ? "" : std::format(" --{}", level_name(level))));
    run(label_command(kubectl_.shell_prefix(), finding_.namespace_name, reach));
  }

  void renew_pods() {
    if (!renewal_.rolls_out) return say(renewal_.renew);
    say("Restart the pods.");
    restart_pods();
  }

  void restart_pods() {
    warn_of_unread_owner();
    run(owner_.kind == "DeploymentConfig"
            ? std::format("{} rollout latest {}", in_namespace("oc"), resource())
            : std::format("{} rollout restart {}", in_namespace(), resource()));
  }

  void edit_spec() {
    if (!renewal_.rolls_out)
      return say(std::format("{} in {}. {}", describe_changes(), renewal_.edit, renewal_.renew));
    Changes changes = risk_.changes;
    // A patch that names a container which another webhook injects would be refused.
    const auto is_injected = [&](const auto& addition) {
      return rollout_ != nullptr && !rollout_->containers.empty() &&
             !rollout_->containers.contains(workload_.containers.at(addition.container).name);
    };
    std::erase_if(changes.mounts, is_injected);
    std::erase_if(changes.variables, is_injected);
    if (changes.mounts.empty() && !risk_.changes.mounts.empty()) {
      return say(describe_changes() +
                 ". Another webhook injects those that lack it, so add the mount in its settings.");
    }
    say(describe_changes() + ", which restarts the pods.");
    warn_of_unread_owner();
    run(std::format("{} patch {} -p {}", in_namespace(), resource(),
                    as_shell_word({{"spec", {{"template", merge_patch(workload_, changes)}}}})));
  }

  void warn_of_unread_owner() {
    if (rollout_ != nullptr) return;
    say(std::format("The {} was not read; if an operator owns it, make the change there instead.",
                    owner_.kind));
  }

  void annotate_with_size() {
    const auto size = format_quantity(risk_.changes.size->size);
    if (owner_.kind == "Notebook") {
      // The annotation alone does not restart a notebook.
      say("Give the notebook a size.");
      run(std::format("{} annotate {} {}={} --overwrite", in_namespace(), resource(), keys::kSize,
                      size));
    } else {
      say(std::format("Give the pods the annotation {}: {}.", keys::kSize, size));
    }
    if (!renewal_.rolls_out) say(renewal_.renew);
  }

  [[nodiscard]] std::string describe_changes() const {
    const Changes& changes = risk_.changes;
    const auto volume = changes.volume ? std::format("Mount a Memory emptyDir of {} at /dev/shm",
                                                     format_quantity(changes.volume->size))
                        : !changes.mounts.empty() ? "Mount the volume at /dev/shm in each container"
                                                  : "Set the volume's sizeLimit to " +
                                                        format_quantity(risk_.size.value_or(0));
    return changes.variables.empty() ? volume : volume + " and set " + describe_companions(changes);
  }

  const Finding& finding_;
  const Risk& risk_;
  const Owner& owner_;
  const Workload& workload_;
  advice::Renewal renewal_;
  const cluster::Rollout* rollout_;
  const Kubectl& kubectl_;
  Fix fix_;
};

}  // namespace

Fix suggest_fix(const Finding& finding, const Pod& pod, const Snapshot& snapshot,
                const Kubectl& kubectl) {
  return Fixer(finding, pod, snapshot, kubectl).suggest();
}

}  // namespace shm_injector::audit
