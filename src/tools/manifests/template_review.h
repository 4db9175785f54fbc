#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>

#include "formats/json/json_view.h"
#include "tools/manifests/manifests.h"
#include "tools/manifests/pod_templates.h"

namespace shm_injector {

struct TemplateReview {
  WorkloadReport report;
  /// The JSON patch for the template's document. It is made only when the author makes the change.
  nlohmann::json patch = nlohmann::json::array();
};

TemplateReview review_template(const PodTemplate& pods, const ManifestOptions& options,
                               JsonParser& parser);

}  // namespace shm_injector
