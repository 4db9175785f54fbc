#include "tools/manifests/pod_templates.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "formats/json/json_patch.h"
#include "shm_injector/text.h"
#include "tools/manifests/argo_pod.h"
#include "tools/manifests/misspelt_kind.h"

namespace shm_injector {
namespace {

using yaml::Node;
using yaml::Type;
using Shape = PodTemplate::Shape;

/// A policy engine's rule, such as Kyverno's, has a template's shape with wildcards and anchors.
bool is_pattern(const Node& container) {
  return container["name"].text.find_first_of("*?") != std::string::npos ||
         std::ranges::any_of(container.fields,
                             [](const auto& field) { return field.key.ends_with(')'); });
}

bool lists_containers(const Node& spec) {
  const auto& containers = spec["containers"].items;
  return !containers.empty() && std::ranges::none_of(containers, is_pattern);
}

bool names_an_image(const Node& spec) {
  return std::ranges::any_of(spec["containers"].items, [](const Node& container) {
    return container.find("image") != nullptr;
  });
}

const PlatformKinds* find_platform_kinds(const ManifestObject& object) {
  const auto is_meant = [&](const auto& kind) { return stands_for_kind(object.kind, kind); };
  for (const Preset& platform : known_presets()) {
    for (const PlatformKinds& entry : platform.kinds) {
      if (entry.group == object.group && std::ranges::any_of(entry.kinds, is_meant) &&
          (entry.except_versions.empty() || !glob_matches(entry.except_versions, object.version))) {
        return &entry;
      }
    }
  }
  return nullptr;
}

/// A predictor that names a model gets its main container from a ServingRuntime.
bool uses_serving_runtime(const Node& component) {
  return !lists_containers(component) ||
         std::ranges::any_of(component.fields, [](const yaml::Field& field) {
           return field.key == "model" || field.value.find("storageUri") != nullptr;
         });
}

/// The platform, if any, that mounts its own /dev/shm in these pods. `holder` is the map that has
/// the pod template as a field.
const Preset* find_supplier(const PodTemplate& pods, const Node& holder) {
  // KubeRay mounts nothing for a group whose object store is elsewhere.
  if (holder["rayStartParams"].find("plasma-directory") != nullptr) return nullptr;
  const bool has_flux_policy = (*pods.object.node)["spec"]["mlPolicy"].find("flux") != nullptr;
  Workload pod{.labels = pods.controller_labels};
  for (const Node& each : (*pods.spec)["containers"].items)
    pod.containers.push_back({each["name"].text});
  for (const Preset* platform : platforms_of(pod)) {
    if (platform->shm.always || (has_flux_policy && !platform->shm.volume.empty())) return platform;
  }
  return nullptr;
}

class PodTemplateFinder {
 public:
  std::vector<PodTemplate> find(const Node& document) && {
    if (document["kind"].type == Type::kString) visit_object(document, {});
    return std::move(found_);
  }

 private:
  /// Calls `visit` with `key` appended to the current JSON pointer.
  void within(std::string_view key, auto visit) {
    const std::size_t length = pointer_.size();
    pointer_ += pointer_step(key);
    visit();
    pointer_.resize(length);
  }

  /// `object` starts as a copy of the enclosing object, which supplies the fields that `node`
  /// omits.
  void visit_object(const Node& node, ManifestObject object) {
    const auto take = [&](const Node& value, std::string& into) {
      if (!value.text.empty()) into = object.parameters->fill(value.text);
    };
    object.node = &node;
    take(node["kind"], object.kind);
    take(node["metadata"]["generateName"], object.name);
    take(node["metadata"]["name"], object.name);
    take(node["metadata"]["namespace"], object.namespace_name);
    if (const std::string& api = node["apiVersion"].text; !api.empty()) {
      const auto slash = api.find('/');
      object.group = slash == std::string::npos ? "" : api.substr(0, slash);
      object.version = api.substr(slash + 1);
    }

    if (object.kind.ends_with("List") && node["items"].type == Type::kList) {
      // The API server leaves the kind out of a PodList's items.
      object.kind.resize(object.kind.size() - std::string_view("List").size());
      visit_objects(node, "items", object);
    } else if (object.kind == "Template" && node["objects"].type == Type::kList) {
      visit_objects(
          node, "objects",
          {.openshift_template = &node, .parameters = std::make_shared<Parameters>(node)});
    } else if (object.kind == "Pod" && object.group.empty()) {
      visit_template(node, object);
    } else {
      visit_other_kind(node, object);
    }
  }

  void visit_other_kind(const Node& node, ManifestObject& object) {
    const PlatformKinds* known = find_platform_kinds(object);
    if (known != nullptr) object.made_by.push_back(known);
    const std::size_t found_before = found_.size();
    const bool is_kserve =
        object.group == "serving.kserve.io" || object.group == "serving.kubeflow.org";
    if (!is_kserve || !visit_kserve(node, object)) visit_fields(node, object);
    if (known != nullptr && found_.size() == found_before)
      add_without_template(node, object, *known);
  }

  void add_without_template(const Node& node, const ManifestObject& object,
                            const PlatformKinds& known) {
    static const Node no_spec;
    const std::size_t found_before = found_.size();
    for (const std::string& path : known.pod_metadata) {
      const Node* metadata = &node;
      for (const auto key : std::views::split(path, '/') | std::views::drop(1)) {
        metadata = &(*metadata)[std::string_view(key)];
      }
      if (metadata->type != Type::kMap) continue;
      PodTemplate& pods = add(no_spec, metadata->line, object, Shape::kOther);
      pods.pointer += path;
      pods.metadata = {metadata};
    }
    if (found_.size() == found_before) add(no_spec, node.line, object, Shape::kOther);
    if (known.ignores_own_metadata) found_.back().unused_metadata = &node["metadata"];
  }

  void visit_objects(const Node& node, std::string_view key, const ManifestObject& outer) {
    const auto& items = node[key].items;
    within(key, [&] {
      for (std::size_t i = 0; i < items.size(); ++i) {
        within(std::to_string(i), [&] { visit_object(items[i], outer); });
      }
    });
  }

  void visit_fields(const Node& node, const ManifestObject& object) {
    for (const auto& field : node.fields) {
      if (field.key == "metadata" || field.key == "status") continue;
      holder_ = &node;
      within(field.key, [&] { visit_value(field.value, field.line, object); });
    }
  }

  void visit_value(const Node& node, std::size_t line, const ManifestObject& object) {
    if (node["kind"].type == Type::kString && node["apiVersion"].type == Type::kString) {
      visit_object(node, object);
    } else if (object.group == "argoproj.io" && node["templates"].type == Type::kList) {
      visit_argo(node, object);
    } else if (lists_containers(node["spec"])) {
      visit_template(node, object);
    } else if (lists_containers(node) && names_an_image(node)) {
      add(node, line, object, Shape::kOther);
    } else {
      visit_fields(node, object);
      for (std::size_t i = 0; i < node.items.size(); ++i) {
        const Node* outer = std::exchange(item_, &node.items[i]);
        within(std::to_string(i), [&] { visit_value(node.items[i], node.items[i].line, object); });
        item_ = outer;
      }
    }
  }

  void visit_template(const Node& node, const ManifestObject& object) {
    const yaml::Field* spec = node.find("spec");
    if (spec == nullptr) return;
    within("spec", [&] {
      PodTemplate& pods = add(spec->value, spec->line, object);
      // A DeploymentConfig's trigger fills in the image.
      if (lists_containers(spec->value) && !names_an_image(spec->value) &&
          object.kind != "DeploymentConfig") {
        pods.shape = Shape::kNoImage;
      }
      const Node& own = (*object.node)["metadata"];
      if (object.group == "kubeflow.org" && object.kind == "Notebook") {
        pods.kind = WorkloadKind::kNotebook;
        pods.unused_metadata = &node["metadata"];
        use_own_metadata(pods);
      } else if (&node == object.node) {
        use_own_metadata(pods);
      } else {
        pods.metadata = {&node["metadata"]};
        pods.unused_metadata = &own;
      }
    });
  }

  void visit_argo(const Node& workflow, const ManifestObject& object) {
    const auto visit_one = [&](const Node& step) { visit_argo_template(step, workflow, object); };
    within("templates", [&] { within_items(workflow["templates"], visit_one); });
  }

  /// A task of a DAG, or a step, may hold its template instead of naming one.
  void visit_argo_inlines(const Node& step, const Node& workflow, const ManifestObject& object) {
    const auto visit_task = [&](const Node& task) {
      if (task["inline"].type != Type::kMap) return;
      within("inline", [&] { visit_argo_template(task["inline"], workflow, object); });
    };
    within("dag",
           [&] { within("tasks", [&] { within_items(step["dag"]["tasks"], visit_task); }); });
    within("steps", [&] {
      within_items(step["steps"], [&](const Node& group) { within_items(group, visit_task); });
    });
  }

  void within_items(const Node& list, const std::function<void(const Node&)>& visit_item) {
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      within(std::to_string(i), [&] { visit_item(list.items[i]); });
    }
  }

  void visit_argo_template(const Node& step, const Node& workflow, const ManifestObject& object) {
    if (const Node& text = step["resource"]["manifest"]; text.text.contains("spec")) {
      add(step["resource"], text.line, object, Shape::kText);
    }
    if (!ArgoPod::is_made_by(step)) return visit_argo_inlines(step, workflow, object);
    auto argo = std::make_shared<const ArgoPod>(step, workflow);
    PodTemplate& pods =
        add(argo->spec(), step.line, object, argo->is_whole() ? Shape::kWhole : Shape::kOther);
    pods.metadata = {&workflow["podMetadata"], &workflow["templateDefaults"]["metadata"],
                     &step["metadata"]};
    pods.unused_metadata = &(*object.node)["metadata"];
    pods.argo = std::move(argo);
  }

  /// KServe writes pod specs inline, beside its own fields. Returns false for a kind that does not.
  bool visit_kserve(const Node& node, const ManifestObject& object) {
    const auto add_inline = [&](const yaml::Field& spec) -> PodTemplate& {
      return add(spec.value, spec.line, object);
    };
    if (object.kind.ends_with("ServingRuntime") && lists_containers(node["spec"])) {
      within("spec", [&] { add_inline(*node.find("spec")).metadata = {&node["spec"]}; });
      return true;
    }
    if (object.kind != "InferenceService") return false;
    for (const auto& component : node["spec"].fields) {
      if (component.value.type != Type::kMap) continue;
      within("spec", [&] {
        within(component.key, [&] {
          PodTemplate& pods = add_inline(component);
          if (uses_serving_runtime(component.value)) pods.shape = Shape::kOther;
          use_own_metadata(pods);
          pods.metadata.push_back(&component.value);
        });
      });
    }
    return true;
  }

  /// The pods get the object's own metadata, and the labels of any OpenShift Template that holds
  /// it.
  static void use_own_metadata(PodTemplate& pods) {
    pods.metadata = {&(*pods.object.node)["metadata"]};
    if (const Node* outer = pods.object.openshift_template) pods.metadata.push_back(outer);
  }

  PodTemplate& add(const Node& spec, std::size_t line, const ManifestObject& object,
                   Shape shape = Shape::kWhole) {
    found_.push_back(
        {.object = object, .shape = shape, .pointer = pointer_, .line = line, .spec = &spec});
    for (const PlatformKinds* maker : object.made_by) {
      if (!maker->except_under.empty() && pointer_.contains(maker->except_under)) continue;
      for (const auto& [key, value] : maker->adds) {
        found_.back().controller_labels[key] = value != "{item}"  ? value
                                               : item_ != nullptr ? (*item_)["name"].text
                                                                  : "";
      }
    }
    found_.back().supplier = find_supplier(found_.back(), holder_ != nullptr ? *holder_ : spec);
    return found_.back();
  }

  std::string pointer_;
  const Node* holder_ = nullptr;  ///< The map whose field was entered last.
  const Node* item_ = nullptr;    ///< The innermost list item that is being visited.
  std::vector<PodTemplate> found_;
};

}  // namespace

std::vector<PodTemplate> find_pod_templates(const Node& document) {
  return PodTemplateFinder().find(document);
}

}  // namespace shm_injector
