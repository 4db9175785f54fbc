// Generated from charts/shm-injector/settings.yaml by "make manifests". Do not edit.
// clang-format off
#pragma once

#include <array>
#include <string_view>

#include "formats/config/value_readers.h"
#include "shm_injector/rules.h"

namespace shm_injector {

struct ConfigKey {
  std::string_view name;  ///< "mode", or "size.max" for a key in a group.
  bool by_namespace;
  void (*read)(const Setting&, Rules&);
};

inline constexpr auto kConfigKeys = std::to_array<ConfigKey>({
    {"mode", true,
     [](const Setting& value, Rules& rules) { rules.mode = static_cast<Mode>(value.one_of({"apply", "report"})); }},
    {"size.percent", true,
     [](const Setting& value, Rules& rules) { rules.size.percent = read_percent(value); }},
    {"size.fallback", true,
     [](const Setting& value, Rules& rules) { rules.size.without_limit = read_size(value); }},
    {"size.perAccelerator", true,
     [](const Setting& value, Rules& rules) { rules.size.per_accelerator = read_size(value); }},
    {"size.min", true,
     [](const Setting& value, Rules& rules) { rules.size.min = read_size(value); }},
    {"size.max", true,
     [](const Setting& value, Rules& rules) { rules.size.max = read_size(value); }},
    {"existing", true,
     [](const Setting& value, Rules& rules) { rules.existing = static_cast<Existing>(value.one_of({"cap", "keep", "raise"})); }},
    {"match.presets", true,
     [](const Setting& value, Rules& rules) { rules.match.presets = read_presets(value); }},
    {"match.selectors", true,
     [](const Setting& value, Rules& rules) { rules.match.selectors = read_selectors(value); }},
    {"match.images", true,
     [](const Setting& value, Rules& rules) { rules.match.images = read_image_globs(value); }},
    {"match.accelerators", true,
     [](const Setting& value, Rules& rules) { rules.match.accelerators = read_boolean(value); }},
    {"match.auto", true,
     [](const Setting& value, Rules& rules) { rules.match.automatic = read_boolean(value); }},
    {"match.all", true,
     [](const Setting& value, Rules& rules) { rules.match.all = read_boolean(value); }},
    {"exclude.resources", true,
     [](const Setting& value, Rules& rules) { rules.exclude.resources = read_resource_globs(value); }},
    {"exclude.runtimeClasses", true,
     [](const Setting& value, Rules& rules) { rules.exclude.runtime_classes = read_class_globs(value); }},
    {"joblibTempFolder", true,
     [](const Setting& value, Rules& rules) { rules.joblib_temp_folder = read_boolean(value); }},
    {"injectedAnnotations", true,
     [](const Setting& value, Rules& rules) { rules.injected_annotations = read_annotations(value); }},
    {"helperContainers", false,
     [](const Setting& value, Rules& rules) { rules.helper_containers = read_container_globs(value); }},
    {"acceleratorResources", false,
     [](const Setting& value, Rules& rules) { rules.accelerator_resources = read_resource_globs(value); }},
});

}  // namespace shm_injector
