#include "support/subprocess.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <reproc++/reproc.hpp>
#include <stdexcept>
#include <system_error>

#include "support/descriptor.h"

namespace shm_injector {
namespace {

using Clock = std::chrono::steady_clock;

constexpr reproc::milliseconds kNoWait{0};
constexpr reproc::milliseconds kShortWait{20};

/// reproc's own input must fit in a pipe. A file in memory takes any amount.
Descriptor file_holding(std::string_view contents) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (file.get() < 0 || !file.write_all(contents) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot hold a program's input");
  }
  return file;
}

/// Descendants are killed too, since the process that hangs is often a login plugin. Killing a
/// process group would be simpler, but a program outside the terminal's group cannot ask for a
/// password.
void kill_with_descendants(pid_t pid) {
  kill(pid, SIGSTOP);
  std::error_code gone;
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/task", gone)) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) kill_with_descendants(child);
  }
  kill(pid, SIGKILL);
}

/// Returns nothing while the process runs. reproc's own wait is not enough, since it would also
/// wait for a browser that a login left open.
std::optional<int> exit_status(reproc::process& process, reproc::milliseconds patience) {
  if (const auto [status, error] = process.wait(patience); !error) return status;
  siginfo_t exit{};
  waitid(P_PID, static_cast<id_t>(process.pid().first), &exit, WEXITED | WNOHANG | WNOWAIT);
  if (exit.si_pid == 0) return std::nullopt;
  return exit.si_status + (exit.si_code == CLD_EXITED ? 0 : 128);
}

void read_block(reproc::process& process, reproc::stream stream, std::string& into) {
  std::array<std::uint8_t, 65536> block;
  const auto [count, error] = process.read(stream, block.data(), block.size());
  if (!error) into.append(reinterpret_cast<const char*>(block.data()), count);
}

reproc::process start_process(const std::vector<std::string>& command, ErrorStream errors,
                              const Descriptor& input) {
  static std::once_flag children_die_with_us;
  std::call_once(children_die_with_us, pthread_atfork, nullptr, nullptr,
                 [] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
  reproc::options how;
  how.redirect.in.type = input.get() >= 0 ? reproc::redirect::handle_ : reproc::redirect::parent;
  if (input.get() >= 0) how.redirect.in.handle = input.get();
  how.redirect.err.type =
      errors == ErrorStream::kShown ? reproc::redirect::parent : reproc::redirect::pipe;
  how.stop.first = {reproc::stop::kill, kShortWait};
  reproc::process process;
  if (const auto error = process.start(command, how)) {
    throw std::system_error(error, "cannot run " + command.front());
  }
  return process;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors,
                          const ProcessOptions& options) {
  const Descriptor input = options.input ? file_holding(*options.input) : Descriptor();
  reproc::process process = start_process(command, errors, input);
  const auto start = Clock::now();
  ProcessResult result;
  for (bool is_open = true; result.end == ProcessResult::Ending::kExited;) {
    // The status comes first, so that all that was written before the exit is still read.
    const auto status = exit_status(process, is_open ? kNoWait : kShortWait);
    const auto [ready, error] =
        process.poll(reproc::event::out | reproc::event::err, status ? kNoWait : kShortWait);
    is_open = !error;
    if ((ready & reproc::event::out) != 0) read_block(process, reproc::stream::out, result.output);
    if ((ready & reproc::event::err) != 0) read_block(process, reproc::stream::err, result.errors);
    if (result.output.size() + result.errors.size() > options.max_output_bytes) {
      result.end = ProcessResult::Ending::kTooMuchOutput;
    } else if (status && ready == 0) {
      result.status = *status;
      return result;
    } else if (options.timeout.count() > 0 && Clock::now() - start > options.timeout) {
      result.end = ProcessResult::Ending::kTimedOut;
    }
  }
  if (!exit_status(process, kNoWait)) kill_with_descendants(process.pid().first);
  return {.end = result.end};
}

struct BackgroundProcess::Handle : reproc::process {};

BackgroundProcess::BackgroundProcess(const std::vector<std::string>& command,
                                     std::chrono::milliseconds timeout)
    : process_(
          std::make_unique<Handle>(start_process(command, ErrorStream::kShown, Descriptor()))) {
  const bool is_ready =
      process_->poll(reproc::event::out, reproc::milliseconds(timeout)).first != 0;
  std::string output;
  if (is_ready) read_block(*process_, reproc::stream::out, output);
  if (!output.empty()) return;
  kill_with_descendants(process_->pid().first);
  throw std::runtime_error(command.front() +
                           (is_ready ? " could not start" : " did not start in time"));
}

BackgroundProcess::~BackgroundProcess() { kill_with_descendants(process_->pid().first); }

}  // namespace shm_injector
