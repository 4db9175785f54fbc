#include <format>
#include <ranges>
#include <utility>

#include "cluster/object_readers.h"
#include "formats/json/workload_reader.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

/// The pod's controller, or the object that is known to stand behind that controller. This is
/// worked out from the pod alone, so that the user needs no more permissions.
Owner find_owner(JsonView metadata) {
  Owner owner{.kind = "Pod", .name = name_in(metadata["name"])};
  metadata["ownerReferences"].for_each_item([&](JsonView reference) {
    if (!reference["controller"].boolean()) return;
    const auto version = name_in(reference["apiVersion"]);
    owner = {.kind = name_in(reference["kind"]),
             .name = name_in(reference["name"]),
             .group = version.contains('/') ? version.substr(0, version.find('/')) : ""};
  });
  const auto hash = '-' + name_in(metadata["labels"]["pod-template-hash"]);
  if (owner.kind == "ReplicaSet" && owner.name.ends_with(hash)) {
    return {"Deployment", owner.name.substr(0, owner.name.size() - hash.size()), "apps"};
  }
  if (const auto notebook = metadata["labels"][kubeflow::kNotebookName];
      owner.kind == "StatefulSet" && notebook.present()) {
    return {"Notebook", name_in(notebook), "kubeflow.org"};
  }
  if (const auto config = metadata["annotations"]["openshift.io/deployment-config.name"];
      owner.kind == "ReplicationController" && config.present()) {
    return {"DeploymentConfig", name_in(config), "apps.openshift.io"};
  }
  return owner;
}

void read_later_writes(JsonView metadata, Pod& pod) {
  metadata["managedFields"].for_each_item([&](JsonView entry) {
    pod.was_resized |= entry["subresource"].string() == "resize";
    // Times cannot show a later write, since the creator's entry can be stamped a second after the
    // pod. But that entry owns the spec, so an entry with labels and no spec is a later one.
    const auto fields = entry["fieldsV1"];
    pod.was_relabelled |= fields["f:metadata"]["f:labels"].present() && !fields["f:spec"].present();
  });
}

/// LimitRanger records "...; cpu, memory limit for container train; ...".
void read_limit_range_record(JsonView metadata, Pod& pod) {
  constexpr std::string_view kWords = " limit for container ";
  const auto record = metadata["annotations"]["kubernetes.io/limit-ranger"].scalar_text();
  for (const auto range : std::views::split(record, ';')) {
    const std::string_view part(range);
    const auto at = part.find(kWords);
    if (at != std::string_view::npos && part.substr(0, at).contains("memory")) {
      pod.limited_by_range.emplace_back(part.substr(at + kWords.size()));
    }
  }
}

}  // namespace

Pod read_pod(JsonView object) {
  auto workload = read_object(WorkloadKind::kPod, object);
  if (!workload) throw ShapeError(workload.error());
  const auto metadata = object["metadata"];
  Pod pod{.namespace_name = namespace_in(metadata),
          .name = name_in(metadata["name"]),
          .created = name_in(metadata["creationTimestamp"]),
          .node = name_in(object["spec"]["nodeName"]),
          .owner = find_owner(metadata),
          .workload = *std::move(workload),
          .health = read_health(object)};
  read_later_writes(metadata, pod);
  read_limit_range_record(metadata, pod);
  object["spec"]["initContainers"].for_each_item([&](JsonView container) {
    if (container["restartPolicy"].string() != "Always") return;
    pod.sidecars.push_back(container["name"].scalar_text());
  });
  object["spec"]["containers"].for_each_item([&](JsonView container) {
    if (const auto need = read_stated_need(container))
      pod.stated_needs.emplace(container["name"].scalar_text(), *need);
  });
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    object["status"][list].for_each_item([&](JsonView status) {
      if (const History history = read_history(object, status); history != History{})
        pod.histories.emplace(status["name"].string(), history);
    });
  }
  return pod;
}

Pod read_pod(std::string_view json) {
  JsonParser parser;
  const auto object = parser.parse(json);
  if (!object) throw ShapeError(object.error());
  return read_pod(*object);
}

}  // namespace shm_injector::cluster
