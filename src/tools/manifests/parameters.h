#pragma once

#include <string>
#include <string_view>

#include "formats/yaml/yaml_tree.h"
#include "shm_injector/workload.h"

namespace shm_injector {

/// The defaults of an OpenShift Template's parameters.
class Parameters {
 public:
  Parameters() = default;
  explicit Parameters(const yaml::Node& openshift_template);

  /// Puts in the default for each `${NAME}` and `${{NAME}}` that has one.
  [[nodiscard]] std::string fill(std::string_view text) const;

  /// Fills in every string under `node`. As with `oc process`, a string that is just one
  /// `${{NAME}}` becomes a number or a boolean if the default reads as one.
  void fill(yaml::Node& node) const;

 private:
  StringMap defaults_;
};

}  // namespace shm_injector
