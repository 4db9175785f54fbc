#pragma once

#include <optional>
#include <string_view>

namespace shm_injector {

/// What a file is and what to do with it, if it holds data but no Kubernetes object.
std::optional<std::string_view> describe_other_file(std::string_view bytes);

}  // namespace shm_injector
