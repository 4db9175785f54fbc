#pragma once

#include <filesystem>
#include <string>

namespace shm_injector {

/// Reads a mounted token, key or certificate. Throws an error that names the file and the cause.
std::string read_mounted_file(const std::filesystem::path& path);

}  // namespace shm_injector
