#include "support/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/descriptor.h"
#include "support/supervisor.h"

namespace shm_injector {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

/// Unlike a pipe, a file in memory takes any amount without waiting for its reader.
Descriptor file_holding(std::string_view contents) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (file.get() < 0 || !file.write_all(contents) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot hold a program's input");
  }
  return file;
}

/// False if nothing was waiting. A stream that has ended is polled no more.
bool read_waiting(pollfd& stream, std::string& into) {
  if (stream.revents == 0) return false;
  std::array<char, 65536> block;
  const auto count = read(stream.fd, block.data(), block.size());
  if (count > 0) into.append(block.data(), static_cast<std::size_t>(count));
  if (count == 0) stream.fd = -1;
  return true;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors,
                          const ProcessOptions& options) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const Descriptor input = options.input ? file_holding(*options.input) : Descriptor();
  Pipe output;
  Pipe messages;
  Pipe report;
  const Supervisor supervisor(
      command,
      {options.input ? input.get() : STDIN_FILENO, output.theirs.get(),
       errors == ErrorStream::kShown ? STDERR_FILENO : messages.theirs.get()},
      report.theirs.get());
  for (Pipe* pipe : {&output, &messages, &report}) pipe->theirs = Descriptor();

  // The streams need not end when the program does, since something that it started may hold them.
  // The report is polled first, so that all output written before it is seen with it.
  std::array<pollfd, 3> polled = {
      {{report.ours.get(), POLLIN}, {output.ours.get(), POLLIN}, {messages.ours.get(), POLLIN}}};
  ProcessResult result;
  for (bool finished = false; !finished;) {
    constexpr int kDeadlineCheckMilliseconds = 100;
    if (poll(polled.data(), polled.size(), kDeadlineCheckMilliseconds) < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for " + command.front());
    }
    const bool had_output = read_waiting(polled[1], result.output);
    const bool had_messages = read_waiting(polled[2], result.errors);
    finished = polled[0].revents != 0 && !had_output && !had_messages;
    if (result.output.size() + result.errors.size() > options.max_output_bytes) {
      return {.end = ProcessResult::End::kTooMuchOutput};
    }
    if (!finished && options.timeout.count() > 0 && Clock::now() - start > options.timeout) {
      return {.end = ProcessResult::End::kTimedOut};
    }
  }
  if (read(report.ours.get(), &result.status, sizeof result.status) > 0 && result.status < 0) {
    throw std::system_error(-result.status, std::generic_category(),
                            "cannot run " + command.front());
  }
  return result;
}

}  // namespace shm_injector
