#pragma once

#include <string>
#include <vector>

#include "formats/config/setting.h"
#include "shm_injector/label_selector.h"
#include "shm_injector/quantity.h"

namespace shm_injector {

// One function for each of the types in the chart's settings.yaml. A bad value throws ConfigError.

bool read_boolean(const Setting& setting);
Percent read_percent(const Setting& setting);
Bytes read_size(const Setting& setting);
std::vector<std::string> read_presets(const Setting& setting);
std::vector<LabelSelector> read_selectors(const Setting& setting);
std::vector<std::string> read_image_globs(const Setting& setting);
std::vector<std::string> read_resource_globs(const Setting& setting);
std::vector<std::string> read_class_globs(const Setting& setting);
std::vector<std::string> read_container_globs(const Setting& setting);
StringMap read_annotations(const Setting& setting);

/// The `names` of an entry of `namespaces`.
std::vector<std::string> read_namespace_globs(const Setting& setting);

}  // namespace shm_injector
