#include "tools/manifests/pod_templates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/json/json_patch.h"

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

bool is_training_job(const ManifestObject& object) {
  constexpr std::array<std::string_view, 7> kKinds = {
      "PyTorchJob", "TFJob", "MPIJob", "XGBoostJob", "JAXJob", "PaddleJob", "MXJob"};
  // The controllers of the alpha versions used other labels.
  return object.group == "kubeflow.org" && std::ranges::contains(kKinds, object.kind) &&
         !object.version.starts_with("v1alpha");
}

/// A predictor that names a model gets its main container from a ServingRuntime.
bool uses_serving_runtime(const Node& component) {
  return !lists_containers(component) ||
         std::ranges::any_of(component.fields, [](const yaml::Field& field) {
           return field.key == "model" || field.value.find("storageUri") != nullptr;
         });
}

class Finder {
 public:
  std::vector<PodTemplate> find(const Node& document) && {
    if (document["kind"].type == Type::kString) visit_object(document, {});
    return std::move(found_);
  }

 private:
  /// Calls `visit` with the pointer one step longer.
  void within(std::string_view key, auto visit) {
    const std::size_t length = pointer_.size();
    pointer_ += pointer_step(key);
    visit();
    pointer_.resize(length);
  }

  /// `object` starts as the enclosing one, for what this one leaves out.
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
    } else if (object.group != "serving.kserve.io" || !visit_kserve(node, object)) {
      visit_fields(node, object);
    }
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
      within(field.key, [&] { visit_value(field.value, field.line, object); });
    }
  }

  void visit_value(const Node& node, std::size_t line, const ManifestObject& object) {
    if (node["kind"].type == Type::kString && node["apiVersion"].type == Type::kString) {
      visit_object(node, object);
    } else if (lists_containers(node["spec"])) {
      visit_template(node, object);
    } else if (lists_containers(node) && names_an_image(node)) {
      add(node, line, object).shape = Shape::kOther;
    } else {
      visit_fields(node, object);
      for (std::size_t i = 0; i < node.items.size(); ++i) {
        within(std::to_string(i), [&] { visit_value(node.items[i], node.items[i].line, object); });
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
      if (is_training_job(object))
        pods.controller_labels = {{"training.kubeflow.org/job-name", object.name}};
    });
  }

  /// KServe writes pod specs inline, beside fields of its own. False for its other kinds.
  bool visit_kserve(const Node& node, const ManifestObject& object) {
    const auto add_inline = [&](const yaml::Field& spec) -> PodTemplate& {
      PodTemplate& pods = add(spec.value, spec.line, object);
      pods.controller_labels = {{"serving.kserve.io/inferenceservice", object.name}};
      return pods;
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

  /// A Template's labels go on each of its objects.
  static void use_own_metadata(PodTemplate& pods) {
    pods.metadata = {&(*pods.object.node)["metadata"]};
    if (const Node* outer = pods.object.openshift_template) pods.metadata.push_back(outer);
  }

  PodTemplate& add(const Node& spec, std::size_t line, const ManifestObject& object) {
    found_.push_back({.object = object, .pointer = pointer_, .line = line, .spec = &spec});
    return found_.back();
  }

  std::string pointer_;
  std::vector<PodTemplate> found_;
};

}  // namespace

std::vector<PodTemplate> find_pod_templates(const Node& document) {
  return Finder().find(document);
}

}  // namespace shm_injector
