#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace shm_injector {

/// The size limit for a manifest, and for any other text that is parsed as a whole.
inline constexpr std::size_t kMaxInputMebibytes = 64;

/// The whole of a file, or of standard input for "-". Throws a std::system_error that names the
/// file and the cause, which may be the limit.
std::string read_input(const std::string& path, std::size_t max_mebibytes = kMaxInputMebibytes);

/// Reads the same input a block at a time, for input that may not fit in memory.
void read_in_blocks(const std::string& path, const std::function<void(std::string_view)>& take);

/// The name that messages use for the input at `path`.
std::string input_name(const std::string& path);

/// A file's name for a terminal. Letters of any script stay as they are. Control characters,
/// invisible ones and bytes that are not UTF-8 are escaped.
std::string printable_path(std::string_view path);

}  // namespace shm_injector
