#pragma once

#include <optional>
#include <string_view>

#include "support/usage.h"

namespace shm_injector {

/// Reads the last row of the text, as `df -k` or `df -h` prints it: the size, the use, the free
/// space, a percentage and the mount point.
std::optional<Usage> read_df(std::string_view text);

}  // namespace shm_injector
