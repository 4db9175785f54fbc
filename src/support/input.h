#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace shm_injector {

/// The whole of a file, or of standard input for "-". Throws an error that names file and cause.
std::string read_input(const std::string& path);

/// The same a block at a time, for input that may not fit in memory.
void read_in_blocks(const std::string& path, const std::function<void(std::string_view)>& take);

/// What messages call that input.
std::string input_name(const std::string& path);

}  // namespace shm_injector
