#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/yaml/yaml_tree.h"
#include "shm_injector/platforms.h"
#include "shm_injector/workload.h"
#include "tools/manifests/parameters.h"

namespace shm_injector {

class ArgoPod;

/// A Kubernetes object in a document, with its parameters filled in.
struct ManifestObject {
  const yaml::Node* node = nullptr;
  std::string group;
  std::string version;
  std::string kind;
  std::string name;
  std::string namespace_name;
  /// The OpenShift Template that holds the object, if one does, and that Template's parameters.
  const yaml::Node* openshift_template = nullptr;
  std::shared_ptr<const Parameters> parameters = std::make_shared<Parameters>();
  /// The entries in platforms.json for the object's kind, and for the kinds of the objects around
  /// it.
  std::vector<const PlatformKinds*> made_by;
};

/// A place in a document that describes pods. It points into the document's tree.
struct PodTemplate {
  enum class Shape : std::uint8_t {
    kWhole,
    kNoImage,  ///< Shaped as a template, but only part of one, as in a Kustomize patch.
    kOther,    ///< Containers in some other form, from which a controller makes the pod.
    kText,     ///< A manifest held in a string.
  };

  ManifestObject object;
  Shape shape = Shape::kWhole;
  WorkloadKind kind = WorkloadKind::kPod;
  std::string pointer;  ///< The JSON pointer of `spec` within the document.
  std::size_t line = 1;
  const yaml::Node* spec = nullptr;
  /// Maps with `labels` and `annotations` that reach the pods. A later map overrides an earlier
  /// one.
  std::vector<const yaml::Node*> metadata;
  /// Metadata that an author may expect to reach the pods, but which does not.
  const yaml::Node* unused_metadata = nullptr;
  /// The labels that the controller adds to the pods, as far as the presets use them.
  StringMap controller_labels;
  const Preset* supplier = nullptr;     ///< The platform that mounts its own /dev/shm in the pods.
  std::shared_ptr<const ArgoPod> argo;  ///< Owns `spec`, if that was assembled for Argo.

  /// False for an object that lists no containers, such as a SparkApplication.
  [[nodiscard]] bool has_spec() const { return spec->type != yaml::Type::kNull; }
};

/// Finds pod templates in an object of any kind by their shape: a map whose `spec` lists
/// `containers`. It looks inside Lists, Templates and embedded objects. A document with no `kind`
/// has no templates. An object of a kind that is known to make pods has at least one.
std::vector<PodTemplate> find_pod_templates(const yaml::Node& document);

}  // namespace shm_injector
