#include "webhook/process.h"

#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <format>
#include <stdexcept>

#include "net/http/server_limits.h"

namespace shm_injector {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

void raise_open_file_limit(std::size_t max_connections) {
  constexpr std::size_t kOtherFiles = 32;
  const std::size_t needed = max_connections + limits::kMaxOpsConnections + kOtherFiles;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return;
  limit.rlim_cur = needed;
  if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  throw std::runtime_error(
      std::format("a cap of {} connections needs {} open files, but the limit is {}",
                  max_connections, needed, limit.rlim_max));
}

}  // namespace

void prepare_process(std::size_t max_connections) {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // OpenSSL writes to sockets with no way to ask for MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
#ifdef __GLIBC__
  // By default glibc keeps eight arenas for each of the node's cores, and stops returning large
  // blocks once it has seen one freed. Either would let memory outgrow the budgets.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 128 * limits::kKiB);
#endif
  raise_open_file_limit(max_connections);
}

bool wait_for_stop_signal(std::chrono::milliseconds timeout) {
  const sigset_t signals = stop_signals();
  const timespec time{.tv_sec = timeout.count() / 1000,
                      .tv_nsec = timeout.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals, nullptr, &time) > 0;
}

}  // namespace shm_injector
