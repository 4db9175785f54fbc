#pragma once

#include <optional>
#include <string_view>

#include "formats/json/json_view.h"
#include "shm_injector/quantity.h"

namespace shm_injector::cluster {

/// What a container's command or arguments say that it will put into /dev/shm.
struct StatedNeed {
  Bytes size = 0;
  std::string_view option;
};

/// The largest need that the container states. A value that is not a plain number is ignored.
std::optional<StatedNeed> read_stated_need(JsonView container);

}  // namespace shm_injector::cluster
