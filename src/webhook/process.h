#pragma once

#include <chrono>
#include <cstddef>

namespace shm_injector {

/// Sets up signals, the allocator and the limit on open files. Call it before any thread starts.
/// Throws if the limit cannot hold that many connections.
void prepare_process(std::size_t max_connections);

/// Waits up to `timeout` for SIGTERM or SIGINT. True if one came.
bool wait_for_stop_signal(std::chrono::milliseconds timeout);

}  // namespace shm_injector
