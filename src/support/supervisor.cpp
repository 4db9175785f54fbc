#include "support/supervisor.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <system_error>
#include <tuple>

namespace shm_injector {
namespace {

// These functions run after a fork in a process with threads, so they must not allocate or lock.

constexpr int kReportDescriptor = 3;

[[noreturn]] void report_and_exit(int value) {
  std::ignore = write(kReportDescriptor, &value, sizeof value);
  _exit(0);
}

void die_with(pid_t parent, int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(0);
}

/// False unless `pid` was a child of ours and is now gone.
bool kill_child(pid_t pid) {
  const pid_t exited = waitpid(pid, nullptr, WNOHANG);
  return exited == pid || (exited == 0 && kill(pid, SIGKILL) == 0 && waitpid(pid, nullptr, 0) > 0);
}

/// The children of each killed child become ours, so this goes on until none is left.
void kill_orphans() {
  for (bool killed_any = true; killed_any;) {
    killed_any = false;
    std::array<char, 4096> list{};
    const int file = open("/proc/thread-self/children", O_RDONLY);
    const char* end = list.data() + std::max<ssize_t>(read(file, list.data(), list.size()), 0);
    close(file);
    for (const char* next = list.data(); next < end; ++next) {
      pid_t pid = 0;
      next = std::from_chars(next, end, pid).ptr;
      killed_any |= pid > 0 && kill_child(pid);
    }
  }
}

[[noreturn]] void supervise(char* const* arguments, pid_t owner) {
  // Ctrl-C reaches the whole group, and this process must outlive the others to clean up.
  sigset_t all_signals;
  sigset_t usual_mask;
  sigfillset(&all_signals);
  sigprocmask(SIG_SETMASK, &all_signals, &usual_mask);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  die_with(owner, SIGTERM);

  const pid_t self = getpid();
  const pid_t program = _Fork();
  if (program == 0) {
    die_with(self, SIGKILL);
    sigprocmask(SIG_SETMASK, &usual_mask, nullptr);
    execvp(*arguments, arguments);
  }
  if (program <= 0) report_and_exit(-errno);

  int status = 0;
  while (waitpid(program, &status, WNOHANG) != program) {
    const int signal = sigwaitinfo(&all_signals, nullptr);
    if (signal == SIGTERM && kill(program, SIGKILL) != 0) _exit(0);
  }
  if (WIFEXITED(status) && getppid() == owner) report_and_exit(WEXITSTATUS(status));
  kill_orphans();
  constexpr int kSignalled = 128;
  report_and_exit(kSignalled + WTERMSIG(status));
}

}  // namespace

Supervisor::Supervisor(const std::vector<std::string>& command, const std::array<int, 3>& streams,
                       int report) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const pid_t owner = getpid();
  pid_ = fork();
  if (pid_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot run " + command.front());
  }
  if (pid_ > 0) return;
  for (int number = 0; const int stream : streams) dup2(stream, number++);
  dup2(report, kReportDescriptor);
  fcntl(kReportDescriptor, F_SETFD, FD_CLOEXEC);
  closefrom(kReportDescriptor + 1);
  supervise(arguments.data(), owner);
}

Supervisor::~Supervisor() {
  kill(pid_, SIGTERM);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace shm_injector
