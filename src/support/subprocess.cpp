#include "support/subprocess.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <format>
#include <fstream>
#include <mutex>
#include <reproc++/drain.hpp>
#include <reproc++/reproc.hpp>
#include <system_error>

#include "support/descriptor.h"

namespace shm_injector {
namespace {

using Clock = std::chrono::steady_clock;

/// reproc's own input must fit in a pipe. A file in memory takes any amount.
Descriptor file_holding(std::string_view contents) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (file.get() < 0 || !file.write_all(contents) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot hold a program's input");
  }
  return file;
}

/// What hangs is often a login plugin. Killing a process group would be simpler, but a program
/// outside the terminal's group cannot ask for a password.
void kill_with_descendants(pid_t pid) {
  kill(pid, SIGSTOP);
  std::error_code gone;
  for (const auto& thread :
       std::filesystem::directory_iterator(std::format("/proc/{}/task", pid), gone)) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) kill_with_descendants(child);
  }
  kill(pid, SIGKILL);
}

/// Empty at the deadline. reproc alone would also wait for a browser that a login left open.
std::optional<int> exit_status(reproc::process& process, Clock::time_point deadline) {
  while (Clock::now() < deadline) {
    const auto [status, error] = process.wait(reproc::milliseconds(20));
    if (!error) return status;
    siginfo_t exit{};
    waitid(P_PID, static_cast<id_t>(process.pid().first), &exit, WEXITED | WNOHANG | WNOWAIT);
    if (exit.si_pid != 0) return exit.si_status + (exit.si_code == CLD_EXITED ? 0 : 128);
  }
  return std::nullopt;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors,
                          const ProcessOptions& options) {
  static std::once_flag children_die_with_us;
  std::call_once(children_die_with_us, pthread_atfork, nullptr, nullptr,
                 [] { prctl(PR_SET_PDEATHSIG, SIGKILL); });

  const Descriptor input = options.input ? file_holding(*options.input) : Descriptor();
  reproc::options how;
  how.redirect.in.type = options.input ? reproc::redirect::handle_ : reproc::redirect::parent;
  if (options.input) how.redirect.in.handle = input.get();
  how.redirect.err.type =
      errors == ErrorStream::kShown ? reproc::redirect::parent : reproc::redirect::pipe;
  how.deadline = options.timeout;
  how.stop.first = {reproc::stop::kill, reproc::milliseconds(20)};
  const auto deadline =
      options.timeout.count() > 0 ? Clock::now() + options.timeout : Clock::time_point::max();
  reproc::process process;
  if (const auto error = process.start(command, how)) {
    throw std::system_error(error, "cannot run " + command.front());
  }

  ProcessResult result;
  const auto keep = [&](reproc::stream stream, const std::uint8_t* bytes, std::size_t count) {
    (stream == reproc::stream::out ? result.output : result.errors)
        .append(reinterpret_cast<const char*>(bytes), count);
    const bool fits = result.output.size() + result.errors.size() <= options.max_output_bytes;
    return fits ? std::error_code() : std::make_error_code(std::errc::message_size);
  };
  const auto stopped = reproc::drain(process, keep, keep);
  if (const auto status = stopped ? std::nullopt : exit_status(process, deadline)) {
    result.status = *status;
    return result;
  }
  kill_with_descendants(process.pid().first);
  return {.end = stopped == std::errc::message_size ? ProcessResult::End::kTooMuchOutput
                                                    : ProcessResult::End::kTimedOut};
}

}  // namespace shm_injector
