#pragma once

#include <cstddef>

namespace shm_injector {

/// Sets up SIGPIPE, the allocator and the limit on open files. Call it before any thread starts.
/// Throws if the limit cannot hold that many connections.
void prepare_process(std::size_t max_connections);

}  // namespace shm_injector
