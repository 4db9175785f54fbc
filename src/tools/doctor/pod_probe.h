#pragma once

#include <string_view>

#include "tools/doctor/observation.h"

namespace shm_injector::doctor {

/// A script for `sh -c` that examines a container from inside, and changes nothing. It runs in any
/// POSIX shell, and leaves out what needs a tool that the image lacks. Its one argument is the
/// process whose open-file limit to read: a number, or "self".
std::string_view probe_script();

/// Adds what the script printed to `seen`. Lines that it does not understand are ignored.
void read_probe_output(std::string_view output, Observation& seen);

}  // namespace shm_injector::doctor
