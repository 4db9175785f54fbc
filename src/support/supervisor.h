#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace shm_injector {

/// A process that runs a program for us, and kills it and all that it started if we die first,
/// even of SIGKILL. A process group would be simpler, but a program outside the terminal's
/// foreground group cannot ask for a password.
class Supervisor {
 public:
  /// `streams` become the program's standard input, output and error. One int is written to
  /// `report`: the program's exit status, or minus the errno if it could not be started.
  Supervisor(const std::vector<std::string>& command, const std::array<int, 3>& streams,
             int report);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  /// Kills the program and its descendants, unless it has exited. What a finished program leaves
  /// running, such as a browser that it opened for a login, stays.
  ~Supervisor();

 private:
  pid_t pid_;
};

}  // namespace shm_injector
