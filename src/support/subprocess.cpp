#include "support/subprocess.h"

#include <reproc++/run.hpp>
#include <system_error>

namespace shm_injector {

ProcessResult run_process(const std::vector<std::string>& command, ErrorStream errors) {
  reproc::options options;
  options.redirect.in.type = reproc::redirect::parent;
  options.redirect.err.type =
      errors == ErrorStream::kShown ? reproc::redirect::parent : reproc::redirect::pipe;
  ProcessResult result;
  const auto [status, error] = reproc::run(command, options, reproc::sink::string(result.output),
                                           reproc::sink::string(result.errors));
  if (error) throw std::system_error(error, "cannot run " + command.front());
  result.status = status;
  return result;
}

}  // namespace shm_injector
