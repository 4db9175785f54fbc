#include "support/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

extern char** environ;

namespace shm_injector {
namespace {

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

class Pipe {
 public:
  Pipe() {
    if (pipe(ends_.data()) != 0) fail(errno, "cannot make a pipe");
    for (const int end : ends_) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_write_end();
  }

  [[nodiscard]] int read_end() const { return ends_[0]; }
  [[nodiscard]] int write_end() const { return ends_[1]; }
  void close_write_end() {
    if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

pid_t spawn(std::vector<std::string>& command, int output, int errors) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (auto& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (errors >= 0) posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(error, "cannot run " + command.front());
  return child;
}

/// Reads both at once, since a child that fills the pipe we are not reading would never finish.
void drain(int output, int errors, ProcessResult& result) {
  std::array<pollfd, 2> pipes{{{.fd = output, .events = POLLIN}, {.fd = errors, .events = POLLIN}}};
  std::array<char, 65536> block{};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (poll(pipes.data(), pipes.size(), -1) < 0) {
      if (errno == EINTR) continue;
      fail(errno, "cannot wait for a program's output");
    }
    for (auto& end : pipes) {
      if (end.revents == 0) continue;
      const auto count = read(end.fd, block.data(), block.size());
      if (count > 0) {
        auto& text = end.fd == output ? result.output : result.errors;
        text.append(block.data(), static_cast<std::size_t>(count));
      } else if (count == 0 || errno != EINTR) {
        end.fd = -1;
      }
    }
  }
}

int wait_for(pid_t child) {
  constexpr int kSignalBase = 128;
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail(errno, "cannot wait for a program");
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status);
}

}  // namespace

ProcessResult run_process(std::vector<std::string> command, ErrorStream errors) {
  Pipe output_pipe;
  Pipe error_pipe;
  const pid_t child = spawn(command, output_pipe.write_end(),
                            errors == ErrorStream::kCaptured ? error_pipe.write_end() : -1);
  output_pipe.close_write_end();
  error_pipe.close_write_end();
  ProcessResult result;
  drain(output_pipe.read_end(), error_pipe.read_end(), result);
  result.status = wait_for(child);
  return result;
}

}  // namespace shm_injector
