#include "tools/audit/misplaced_keys.h"

#include <format>

#include "shm_injector/keys.h"

namespace shm_injector::audit {
namespace {

std::string_view proper_map(std::string_view key) {
  return key == keys::kSize ? "annotations" : "labels";
}

Risk misplaced(std::string_view key, std::string_view place, std::string remedy) {
  return {{.code = "misplaced-key",
           .result = Result::kNote,
           .sentence = std::format("{} does nothing {}", key, place),
           .cure = {std::move(remedy)}}};
}

std::string move_to_template(std::string_view key) {
  return std::format("Move it to the {} of the pod template.", proper_map(key));
}

}  // namespace

std::vector<std::pair<report::WorkloadName, Risk>> find_misplaced_keys(
    const cluster::Snapshot& snapshot) {
  std::vector<std::pair<report::WorkloadName, Risk>> findings;
  findings.reserve(snapshot.stranded_keys.size());
  for (const auto& [namespace_name, holder, key] : snapshot.stranded_keys) {
    findings.emplace_back(
        report::WorkloadName{namespace_name, holder},
        misplaced(key,
                  std::format("on the {}'s own metadata, which its pods do not get", holder.kind),
                  move_to_template(key)));
  }
  for (const auto& [name, held] : snapshot.namespaces) {
    for (const auto key : {keys::kWorkload, keys::kSize, keys::kInject}) {
      if (!held.labels.contains(key) && !held.annotations.contains(key)) continue;
      const auto for_all =
          key == keys::kSize
              ? "For a whole namespace, the admin sets the size under config.namespaces."
          : key == keys::kWorkload
              ? std::format("For every pod, label the namespace {}=all.", keys::kEnabled)
              : std::format("For every pod, remove the namespace's label {}.", keys::kEnabled);
      findings.emplace_back(
          report::WorkloadName{name, {"Namespace", name}},
          misplaced(key, "on a Namespace", move_to_template(key) + ' ' + for_all));
    }
  }
  return findings;
}

std::vector<Risk> find_misplaced_keys(const Pod& pod) {
  const Workload& workload = pod.workload;
  std::vector<Risk> risks;
  if (workload.annotation(keys::kWorkload) && !workload.label(keys::kWorkload)) {
    risks.push_back(
        misplaced(keys::kWorkload, "as an annotation", move_to_template(keys::kWorkload)));
  }
  if (workload.label(keys::kEnabled) && !workload.label(keys::kWorkload)) {
    risks.push_back(
        misplaced(keys::kEnabled, "on a pod",
                  std::format("That label belongs on the namespace. A pod is marked with {}=ml.",
                              keys::kWorkload)));
  }
  return risks;
}

}  // namespace shm_injector::audit
