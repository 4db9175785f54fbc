#include "cluster/snapshot.h"

#include <format>
#include <utility>

#include "formats/json/workload_reader.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

constexpr std::string_view kPodEntry = "pods.shm-injector.io";
constexpr std::string_view kConfigAnnotation = "shm-injector.io/config";
constexpr std::string_view kInstanceLabel = "app.kubernetes.io/instance";

std::string name_in(JsonView value) { return printable(value.scalar_text(), kMaxNameBytes); }

std::string namespace_in(JsonView metadata) {
  return metadata["namespace"].present() ? name_in(metadata["namespace"]) : "default";
}

/// The controller, or what is known to stand behind it. Pods alone tell, so that no more rights
/// are needed.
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

bool is_live(JsonView pod) {
  const auto phase = pod["status"]["phase"].string();
  return phase != "Succeeded" && phase != "Failed" &&
         !pod["metadata"]["deletionTimestamp"].present();
}

Pod read_pod(JsonView object) {
  auto workload = read_object(WorkloadKind::kPod, object);
  if (!workload) throw ShapeError(workload.error());
  const auto metadata = object["metadata"];
  Pod pod{.namespace_name = namespace_in(metadata),
          .name = name_in(metadata["name"]),
          .created = name_in(metadata["creationTimestamp"]),
          .owner = find_owner(metadata),
          .workload = *std::move(workload)};
  object["spec"]["initContainers"].for_each_item([&](JsonView container) {
    if (container["restartPolicy"].string() != "Always") return;
    pod.sidecars.push_back(container["name"].scalar_text());
  });
  return pod;
}

Namespace read_namespace(JsonView metadata) {
  // The API server adds this label, but a file that someone wrote may lack it.
  Namespace result{.labels = {{"kubernetes.io/metadata.name", name_in(metadata["name"])}}};
  metadata["labels"].for_each_field([&](std::string_view key, JsonView value) {
    result.labels.emplace(key, value.scalar_text());
  });
  metadata["annotations"].for_each_field([&](std::string_view key, JsonView value) {
    if (key.starts_with("shm")) result.annotations.emplace(key, value.scalar_text());
  });
  metadata["managedFields"].for_each_item([&](JsonView entry) {
    entry["fieldsV1"]["f:metadata"]["f:labels"].for_each_field([&](std::string_view key, JsonView) {
      if (!key.starts_with("f:")) return;
      const auto time = name_in(entry["time"]);
      auto& earliest = result.labelled_by[std::string(key.substr(2))];
      if (earliest.empty() || time < earliest) earliest = time;
    });
  });
  return result;
}

LabelRequirement::Operator read_operator(JsonView name) {
  using enum LabelRequirement::Operator;
  if (name.string() == "In") return kIn;
  if (name.string() == "NotIn") return kNotIn;
  if (name.string() == "Exists") return kExists;
  if (name.string() == "DoesNotExist") return kDoesNotExist;
  name.fail("is not In, NotIn, Exists or DoesNotExist");
}

LabelSelector read_selector(JsonView source) {
  LabelSelector selector;
  source["matchLabels"].for_each_field([&](std::string_view key, JsonView value) {
    selector.requirements.push_back(
        {std::string(key), LabelRequirement::Operator::kIn, {value.scalar_text()}});
  });
  source["matchExpressions"].for_each_item([&](JsonView expression) {
    LabelRequirement requirement{std::string(expression["key"].string()),
                                 read_operator(expression["operator"])};
    expression["values"].for_each_item(
        [&](JsonView value) { requirement.values.push_back(value.scalar_text()); });
    selector.requirements.push_back(std::move(requirement));
  });
  return selector;
}

void read_registration(JsonView object, std::vector<Registration>& registrations) {
  const auto metadata = object["metadata"];
  object["webhooks"].for_each_item([&](JsonView entry) {
    if (entry["name"].string() != kPodEntry) return;
    Registration registration{
        .name = name_in(metadata["name"]),
        .instance = name_in(metadata["labels"][kInstanceLabel]),
        .created = name_in(metadata["creationTimestamp"]),
        .service_namespace = name_in(entry["clientConfig"]["service"]["namespace"]),
        .namespace_selector = read_selector(entry["namespaceSelector"]),
        .object_selector = read_selector(entry["objectSelector"])};
    entry["matchConditions"].for_each_item(
        [&](JsonView) { registration.has_match_conditions = true; });
    registrations.push_back(std::move(registration));
  });
}

}  // namespace

void Snapshot::add(std::string_view kind, JsonView object) {
  const auto metadata = object["metadata"];
  try {
    if (kind == "Pod" && is_live(object)) pods.push_back(read_pod(object));
    if (kind == "Pod" || kind == "Deployment") add_carrier(kind, object);
    if (kind == "Namespace") namespaces[name_in(metadata["name"])] = read_namespace(metadata);
    if (kind == "MutatingWebhookConfiguration") {
      if (!registrations) registrations.emplace();
      read_registration(object, *registrations);
    }
  } catch (const ShapeError& error) {
    throw ShapeError(std::format("{} {}: {}", kind, name_in(metadata["name"]), error.what()));
  }
}

void Snapshot::add_carrier(std::string_view kind, JsonView object) {
  const bool is_pod = kind == "Pod";
  const auto metadata = object["metadata"];
  const auto pod_metadata = is_pod ? metadata : object["spec"]["template"]["metadata"];
  const auto config = pod_metadata["annotations"][kConfigAnnotation];
  if (!config.present() || !is_live(object) ||
      metadata["labels"]["app.kubernetes.io/name"].scalar_text() != "shm-injector") {
    return;
  }
  ConfigCarrier carrier{.namespace_name = namespace_in(metadata),
                        .instance = name_in(metadata["labels"][kInstanceLabel]),
                        .created = name_in(metadata["creationTimestamp"]),
                        .is_pod = is_pod,
                        .config = config.scalar_text()};
  object["status"]["conditions"].for_each_item([&](JsonView condition) {
    carrier.is_ready |=
        is_pod && condition["type"].string() == "Ready" && condition["status"].string() == "True";
  });
  carriers.push_back(std::move(carrier));
}

}  // namespace shm_injector::cluster
