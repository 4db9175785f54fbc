#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace shm_injector {

/// As `read_in_blocks`, but without any byte order mark, and in UTF-8 if the mark says UTF-16.
void read_as_utf8(const std::string& path, const std::function<void(std::string_view)>& take);

}  // namespace shm_injector
