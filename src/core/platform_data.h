#pragma once

#include <string>
#include <vector>

#include "shm_injector/platforms.h"

namespace shm_injector {

/// The contents of platforms.json, which the build puts into the binary.
struct PlatformData {
  using Names = std::vector<std::string>;

  Names preset_names;  ///< Holds the text that each Preset's `name` views.
  std::vector<Preset> presets;
  Names helpers;
  Names placeholders;  ///< Containers that only hold a device for other pods.
  Names device_resources;
  Names share_resources;
  Names image_names;  ///< Each may match anywhere in the last part of a repository.
  Names image_paths;
  Names words_of_other_images;  ///< Words, such as "operator", that mark an image as not ML.
};

const PlatformData& platform_data();

}  // namespace shm_injector
