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
  /// From the OpenShift Template that holds it, if one does.
  const yaml::Node* openshift_template = nullptr;
  std::shared_ptr<const Parameters> parameters = std::make_shared<Parameters>();
  /// The entries for its kind, and for the kinds of the objects that embed it.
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
  /// Maps with `labels` and `annotations` that reach the pods. A later one overrides.
  std::vector<const yaml::Node*> metadata;
  /// Metadata that an author may expect to reach the pods, but which does not.
  const yaml::Node* unused_metadata = nullptr;
  StringMap controller_labels;          ///< Those of the presets' labels that its controller adds.
  const Preset* supplier = nullptr;     ///< The platform that mounts a /dev/shm of its own there.
  std::shared_ptr<const ArgoPod> argo;  ///< Holds `spec`, if that was put together for Argo.

  /// False for an object that lists no containers, such as a SparkApplication.
  [[nodiscard]] bool has_spec() const { return spec->type != yaml::Type::kNull; }
};

/// Finds them by shape, in any kind: a map whose `spec` lists `containers`. It looks inside Lists,
/// Templates and objects that others embed. A document with no `kind` has none. An object of a
/// kind that is known to make pods has at least one.
std::vector<PodTemplate> find_pod_templates(const yaml::Node& document);

}  // namespace shm_injector
