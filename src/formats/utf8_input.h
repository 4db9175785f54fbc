#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace shm_injector {

/// Like `read_in_blocks`, but drops any byte order mark, and converts the text to UTF-8 if the mark
/// says that it is UTF-16.
void read_as_utf8(const std::string& path, const std::function<void(std::string_view)>& take);

}  // namespace shm_injector
