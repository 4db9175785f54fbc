#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/json/json_view.h"
#include "shm_injector/workload.h"
#include "tools/manifests/pod_templates.h"

namespace shm_injector {

struct TemplateFault {
  bool is_parameter = false;  ///< A variable with no value, rather than a mistake.
  std::size_t line = 1;
  std::string sentence;
};

struct TemplateReading {
  /// A quantity that could not be read counts as 1, which is enough to tell whether the pod is ML.
  Workload workload;
  /// False if the spec could not be read at all, so that only the labels and annotations are known.
  bool has_spec = true;
  std::string pod_json;  ///< The pod's `metadata` and `spec`, without the controller's labels.
  std::optional<TemplateFault> fault;
  std::vector<std::string> notes;  ///< One for each size that came from a parameter's default.
};

/// The Workload that the webhook would see in a pod made from this template.
TemplateReading read_template(const PodTemplate& pods, JsonParser& parser);

}  // namespace shm_injector
