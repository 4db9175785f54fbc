#include "shm_injector/policy.h"

#include <algorithm>

#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

LabelSelector has(std::initializer_list<std::string_view> label_keys) {
  LabelSelector selector;
  for (const auto key : label_keys) selector.requirements.push_back({.key = std::string(key)});
  return selector;
}

LabelSelector equals(const char* key, const char* value) {
  return {{{.key = key, .op = LabelRequirement::Operator::kIn, .values = {value}}}};
}

}  // namespace

const std::vector<Preset>& known_presets() {
  static const std::vector<Preset> presets = {
      {.name = "kubeflow-notebooks",
       .matches_notebooks = true,
       .selectors = {has({kubeflow::kNotebookName}), has({"notebooks.kubeflow.org/workspace-name"}),
                     equals("opendatahub.io/workbenches", "true")}},
      {.name = "kubeflow-training",
       .selectors = {has({"training.kubeflow.org/operator-name"}),
                     has({"training.kubeflow.org/job-name"})}},
      {.name = "kubeflow-pipelines",
       .selectors = {equals("pipelines.kubeflow.org/v2_component", "true"),
                     has({"pipeline/runid"})}},
      {.name = "kserve",
       .selectors = {has({"serving.kserve.io/inferenceservice"}),
                     equals("kserve.io/component", "workload")}},
      {.name = "jupyterhub",
       .selectors = {equals("component", "singleuser-server"),
                     equals("app.kubernetes.io/component", "singleuser-server")}},
      {.name = "flyte",
       .selectors = {equals("flyte.org/managed", "true"), has({"execution-id", "task-name"})}},
  };
  return presets;
}

std::vector<std::string> known_preset_names() {
  std::vector<std::string> names;
  for (const auto& preset : known_presets()) names.emplace_back(preset.name);
  return names;
}

const Rules& Policy::rules_for(std::string_view namespace_name) const {
  const auto matches = [&](const auto& glob) { return glob_matches(glob, namespace_name); };
  for (const auto& entry : namespaces) {
    if (std::ranges::any_of(entry.names, matches)) return entry.rules;
  }
  return defaults;
}

}  // namespace shm_injector
