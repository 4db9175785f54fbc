#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <stdexcept>
#include <utility>

#include "cluster/live_cluster.h"
#include "cluster/object_readers.h"
#include "formats/json/json_patch.h"
#include "shm_injector/applied.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {
namespace {

void erase_named(Json& holder, const char* list, std::string_view name) {
  if (!holder.contains(list)) return;
  std::erase_if(holder[list].get_ref<Json::array_t&>(),
                [&](const Json& item) { return item.value("name", "") == name; });
}

/// Removes what the webhook added, going by the record that it left on the pod.
void undo_our_change(Json& pod, const Workload& workload, const Rules& rules) {
  const auto applied = Applied::of(workload);
  const Volume* volume = applied ? workload.find_volume(applied->volume) : nullptr;
  if (volume == nullptr || volume->kind != VolumeKind::kMemoryEmptyDir) return;
  Json& spec = pod["spec"];
  Json& annotations = pod["metadata"]["annotations"];
  if (volume == workload.our_volume()) {
    erase_named(spec, "volumes", volume->name);
    for (const Container& each : workload.containers) {
      Json& container = spec[each.is_init ? "initContainers" : "containers"][each.index];
      erase_named(container, "volumeMounts", volume->name);
      if (rules.joblib_temp_folder) erase_named(container, "env", variables::kJoblibFolder);
    }
    // If the annotation also names the author's volumes, it stays, since a policy sees it with or
    // without our change.
    if (workload.annotation(keys::kBackupExcludes) == volume->name)
      annotations.erase(keys::kBackupExcludes);
    for (const auto& [key, value] : rules.injected_annotations) {
      if (annotations.value(key, "") == value) annotations.erase(key);
    }
  } else if (applied->describes(*volume)) {
    spec["volumes"][workload.index_of(*volume)]["emptyDir"].erase("sizeLimit");
  }
  for (const auto key : {keys::kApplied, keys::kReason, keys::kByFallbackPolicy})
    annotations.erase(key);
}

/// Removes matchLabelKeys and mismatchLabelKeys. The API server has merged them into a live pod's
/// selectors, and refuses a new pod that has both forms.
void erase_label_keys(Json& part) {
  if (part.is_object()) {
    part.erase("matchLabelKeys");
    part.erase("mismatchLabelKeys");
  }
  if (!part.is_structured()) return;
  for (Json& inner : part) erase_label_keys(inner);
}

/// A pod that can be created anew: without a name, and without what the cluster has filled in and
/// would refuse from a client. Its token volume can stay, since the API server adds no second one.
Json pod_from(JsonView metadata, JsonView spec, const std::string& namespace_name) {
  Json pod = {{"apiVersion", "v1"},
              {"kind", "Pod"},
              {"metadata", {{"namespace", namespace_name}}},
              {"spec", Json::parse(spec.json())}};
  for (const char* key : {"labels", "annotations", "ownerReferences"}) {
    if (metadata[key].present()) pod["metadata"][key] = Json::parse(metadata[key].json());
  }
  if (metadata["ownerReferences"].present()) {
    // Setting blockOwnerDeletion can require a permission on the owner.
    for (Json& owner : pod["metadata"]["ownerReferences"]) owner.erase("blockOwnerDeletion");
  }
  for (const char* key : {"ephemeralContainers", "priority", "preemptionPolicy", "overhead"})
    pod["spec"].erase(key);
  return pod;
}

/// The pod that the holder's template gives, with the fields that its controller would add.
Json pod_of_holder(const cluster::TemplateHolder& type, JsonView holder) {
  const auto spec = type.kind == "CronJob" ? holder["spec"]["jobTemplate"]["spec"] : holder["spec"];
  Json pod = pod_from(spec["template"]["metadata"], spec["template"]["spec"],
                      cluster::namespace_in(holder["metadata"]));
  std::string kind(type.kind);
  std::string name = holder["metadata"]["name"].scalar_text();
  Json& labels = pod["metadata"]["labels"];
  if (kind == "Deployment") {
    kind = "ReplicaSet";
    labels["pod-template-hash"] = "check";
    name += "-check";
  } else if (kind == "CronJob") {
    kind = "Job";
    labels["job-name"] = labels["batch.kubernetes.io/job-name"] = name;
  } else if (kind == "StatefulSet") {
    labels["statefulset.kubernetes.io/pod-name"] = name + "-0";
    spec["volumeClaimTemplates"].for_each_item([&](JsonView claim) {
      const auto volume = claim["metadata"]["name"].scalar_text();
      erase_named(pod["spec"], "volumes", volume);
      pod["spec"]["volumes"].push_back(
          {{"name", volume},
           {"persistentVolumeClaim", {{"claimName", std::format("{}-{}-0", volume, name)}}}});
    });
  }
  pod["metadata"]["ownerReferences"] = {{{"apiVersion", std::format("{}/v1", type.group)},
                                         {"kind", kind},
                                         {"name", name},
                                         {"uid", holder["metadata"]["uid"].scalar_text()},
                                         {"controller", true}}};
  return pod;
}

bool makes_no_more_pods(JsonView holder) {
  bool has_ended = holder["metadata"]["deletionTimestamp"].present();
  holder["status"]["conditions"].for_each_item([&](JsonView condition) {
    const auto type = condition["type"].string();
    has_ended |= (type == "Complete" || type == "Failed") && condition["status"].string() == "True";
  });
  return has_ended;
}

/// A key that tells apart the different pods of one owner, such as a job's master and workers.
std::string variant_key_of(const cluster::Pod& pod, JsonView spec) {
  const Workload& workload = pod.workload;
  std::string variant_key = spec["nodeSelector"].json() + spec["affinity"]["nodeAffinity"].json();
  for (const auto& [key, value] : workload.labels) {
    const bool names_the_pod =
        value == pod.name || value.find_first_not_of("0123456789") == std::string::npos;
    if (!names_the_pod) variant_key += std::format("{}={} ", key, value);
  }
  for (const Container& container : workload.containers) {
    variant_key += std::format("{} {} {} ", container.name, container.image,
                               container.memory_limit.value_or(0));
    for (const auto& [name, count] : container.extended_resources)
      variant_key += std::format("{}={} ", name, count);
  }
  return variant_key;
}

/// Finds the pods that the webhook would change. An owner is judged by its template if it has one,
/// since the next pod is made from that, and it exists even while the owner has no pod.
class AffectedPodFinder {
 public:
  explicit AffectedPodFinder(CheckInputs& inputs) : inputs_(inputs) {}

  std::vector<cluster::Unread> find() && {
    std::vector<cluster::Unread> unread;
    for (const auto& type : cluster::kTemplateHolders) {
      inputs_.connection.try_list(
          collection_of(type, inputs_.namespace_name),
          [&](JsonView holder) { take_holder(type, holder); }, unread);
    }
    inputs_.connection.list(
        cluster::pods_in(inputs_.namespace_name, "status.phase!=Succeeded"),
        [&](JsonView pod) { take_pod(pod); }, unread);
    if (inputs_.affected_pods.empty()) make_samples();
    return unread;
  }

 private:
  void make_samples() {
    for (const auto& name : inputs_.namespaces()) {
      const Json manifest = sample_pod({.namespace_name = name});
      cluster::Pod pod = cluster::read_pod(manifest.dump());
      pod.owner.name = "sample";
      consider(manifest, std::move(pod));
    }
    inputs_.samples = std::exchange(inputs_.affected_pods, {});
  }

  void take_holder(const cluster::TemplateHolder& type, JsonView holder) {
    if (makes_no_more_pods(holder)) return;
    cluster::read_template_holder(type, holder, inputs_.snapshot);
    Json manifest = pod_of_holder(type, holder);
    cluster::Pod pod = cluster::read_pod(manifest.dump());
    if (type.kind == "CronJob") pod.owner.kind = type.kind;
    const WorkloadName name{pod.namespace_name, pod.owner};
    // Another webhook may still make the pods ML, and only the live pods can show that.
    if (consider(std::move(manifest), std::move(pod)) != Reason::kNotMl)
      judged_by_template_.insert(name);
  }

  void take_pod(JsonView object) {
    if (!cluster::is_live(object)) return;
    cluster::Pod pod = cluster::read_pod(object);
    const WorkloadName name{pod.namespace_name, pod.owner};
    if (judged_by_template_.contains(name) ||
        (!Applied::of(pod.workload) &&
         decide(pod.workload, inputs_.rules_for(pod)).changes.empty()) ||
        !seen_variants_.emplace(name, variant_key_of(pod, object["spec"])).second) {
      return;
    }
    Json manifest = pod_from(object["metadata"], object["spec"], pod.namespace_name);
    manifest["spec"].erase("nodeName");
    erase_label_keys(manifest["spec"]);
    consider(std::move(manifest), std::move(pod));
  }

  /// Adds the pod to `affected_pods` if the webhook would change it.
  Reason consider(Json manifest, cluster::Pod pod) {
    if (!inputs_.webhooks.coverage(pod).is_attainable()) return Reason::kNotMl;
    const Rules rules = inputs_.rules_for(pod);
    undo_our_change(manifest, pod.workload, rules);
    std::string text = manifest.dump();
    pod.workload = cluster::read_pod(text).workload;
    inputs_.snapshot.place(pod);
    apply_default_limits(pod);
    Decision decision = decide(pod.workload, rules);
    if (!decision.changes.empty())
      inputs_.affected_pods.emplace_back(std::move(pod), std::move(text),
                                         std::move(decision.changes));
    return decision.reason;
  }

  /// The API server applies default limits before it calls the webhook. They affect the volume's
  /// size, which a policy may check.
  void apply_default_limits(cluster::Pod& pod) const {
    const auto ranges = inputs_.snapshot.limit_ranges.find(pod.namespace_name);
    if (ranges == inputs_.snapshot.limit_ranges.end()) return;
    for (const auto& range : ranges->second) {
      for (Container& container : pod.workload.containers) {
        if (!container.memory_limit) container.memory_limit = range.default_limit;
      }
    }
  }

  CheckInputs& inputs_;
  std::set<WorkloadName> judged_by_template_;
  std::set<std::pair<WorkloadName, std::string>> seen_variants_;
};

}  // namespace

Json sample_pod(const cluster::Pod& pod, std::string_view image) {
  Json manifest = Json::parse(R"({
    "apiVersion": "v1", "kind": "Pod",
    "metadata": {"generateName": "shm-check-", "annotations": {"shm-injector.io/size": "128Mi"}},
    "spec": {
      "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
      "containers": [{
        "name": "check", "resources": {"limits": {"cpu": "100m", "memory": "256Mi"}},
        "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}
      }]}})");
  manifest["metadata"]["namespace"] = pod.namespace_name;
  manifest["metadata"]["labels"] = pod.workload.labels;
  manifest["spec"]["containers"][0]["image"] = image;
  return manifest;
}

Json AffectedPod::changed() const {
  return Json::parse(manifest).patch(
      json_patch(pod.workload, changes, WorkloadPointers::of(WorkloadKind::kPod)));
}

std::vector<std::string> CheckInputs::namespaces() const {
  if (!namespace_name.empty()) return {namespace_name};
  return std::ranges::to<std::vector>(std::views::keys(snapshot.namespaces));
}

std::vector<cluster::Unread> find_affected_pods(CheckInputs& inputs) {
  return AffectedPodFinder(inputs).find();
}

}  // namespace shm_injector::check
