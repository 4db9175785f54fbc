#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "formats/yaml/yaml_tree.h"
#include "shm_injector/decision.h"

namespace shm_injector {

/// The pod that Argo Workflows makes of one `container`, `script` or `containerSet` template,
/// without Argo's own containers. It points into the document's tree.
class ArgoPod {
 public:
  static bool is_made_by(const yaml::Node& step);

  /// `step` is the template, and `workflow` the spec that lists it.
  ArgoPod(const yaml::Node& step, const yaml::Node& workflow);

  [[nodiscard]] const yaml::Node& spec() const { return spec_; }

  /// False if `spec` may be incomplete, as when a podSpecPatch or the templateDefaults may change
  /// the pod's memory or volumes.
  [[nodiscard]] bool is_whole() const;

  /// Turns `changes`, which refer to `spec`, into a JSON patch for the template at `pointer`.
  [[nodiscard]] nlohmann::json patch(const Changes& changes, const std::string& pointer) const;

 private:
  struct Place {
    const yaml::Node* node;
    std::string pointer;  ///< Relative to the template.
  };

  /// Where one of the pod's containers is written, and where it gets its mounts.
  struct Origin {
    Place container;
    Place mounts;  ///< Its node is null if the container mirrors the main container's mounts.
  };

  [[nodiscard]] yaml::Node main_containers();
  void add_extra_containers(const char* key, yaml::Node& list);
  [[nodiscard]] yaml::Node volumes() const;
  [[nodiscard]] const yaml::Node& main() const;

  const yaml::Node& step_;
  const yaml::Node& workflow_;
  yaml::Node spec_;
  std::vector<Origin> origins_;  ///< In the order of Workload::containers.
};

}  // namespace shm_injector
