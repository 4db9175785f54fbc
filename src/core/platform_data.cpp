#include "core/platform_data.h"

#include <generated/platforms_json.h>

#include <nlohmann/json.hpp>
#include <ranges>

namespace shm_injector {
namespace {

using nlohmann::json;
using Names = PlatformData::Names;

PlatformKinds read_kinds(const json& entry) {
  PlatformKinds kinds{.group = entry.at("group"),
                      .kinds = entry.at("kinds"),
                      .except_versions = entry.value("exceptVersions", ""),
                      .except_under = entry.value("exceptUnder", ""),
                      .pod_metadata = entry.value("podMetadata", Names{}),
                      .keys_go = entry.value("keysGo", ""),
                      .ignores_own_metadata = entry.value("ignoresOwnMetadata", false)};
  for (const auto& label : parse_selector(entry.value("adds", "")).requirements) {
    kinds.adds[label.key] = label.values.empty() ? "x" : label.values.front();
  }
  return kinds;
}

Preset read_preset(std::string_view name, const json& entry) {
  const json shm = entry.value("shm", json::object());
  Preset preset{
      .name = name,
      .matches_notebooks = entry.value("notebooks", false),
      .title = entry.at("title"),
      .applies_at_auto = entry.at("level") == "true" || entry.at("level") == "auto",
      .helpers = entry.value("helpers", Names{}),
      .shm = {shm.value("volume", ""), shm.value("always", false), shm.value("safeAtLimit", false)},
      .recreate = entry.value("recreate", ""),
      .edit = entry.value("edit", ""),
      .needs_container = entry.value("needsContainer", StringMap{})};
  preset.helpers.append_range(entry.value("ownHelpers", Names{}));
  for (const auto& text : entry.at("labels").get<Names>()) {
    preset.selectors.push_back(parse_selector(text));
  }
  for (const json& kinds : entry.value("kinds", json::array())) {
    preset.kinds.push_back(read_kinds(kinds));
  }
  for (const json& differences : entry.value("variants", json::array())) {
    json variant = entry;
    variant.erase("variants");
    variant.update(differences);
    preset.variants.push_back(read_preset(name, variant));
  }
  return preset;
}

PlatformData read_platform_data() {
  const json file = json::parse(kPlatformsJson);
  PlatformData data{.helpers = file.at("helpers"),
                    .placeholders = file.at("placeholders"),
                    .device_resources = file.at("accelerators").at("devices"),
                    .share_resources = file.at("accelerators").at("shares"),
                    .image_names = file.at("images").at("names"),
                    .image_paths = file.at("images").at("paths"),
                    .words_of_other_images = file.at("images").at("except")};
  data.preset_names.reserve(file.at("platforms").size());  // So that the views stay valid.
  for (const json& entry : file.at("platforms")) {
    const std::string& name = data.preset_names.emplace_back(entry.at("name"));
    data.presets.push_back(read_preset(name, entry));
    data.helpers.append_range(entry.value("helpers", Names{}));
  }
  return data;
}

}  // namespace

const PlatformData& platform_data() {
  static const PlatformData data = read_platform_data();
  return data;
}

}  // namespace shm_injector
