#pragma once

#include <filesystem>

namespace shm_injector {

/// Gives the new file `to` the mode, group, ACL and extended attributes of `from`, and its owner
/// too if we are root. Throws a std::system_error that names what could not be kept, since going
/// on could let someone in or shut someone out.
void copy_access(const std::filesystem::path& from, int to);

}  // namespace shm_injector
