#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <new>
#include <string>
#include <utility>

#include "cli/commands.h"
#include "cluster/api_error.h"

namespace shm_injector::cli {
namespace {

ExitCode run(int argc, char** argv) {
  const bool is_plugin = argc > 0 && std::filesystem::path(*argv).filename() == "kubectl-shm";
  CLI::App app("Gives ML workloads on Kubernetes a /dev/shm of the right size.",
               is_plugin ? "kubectl shm" : "shm-injector");
  app.set_version_flag("--version", "shm-injector " SHM_INJECTOR_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "The exit code is 0 if all is fine, 1 if a check found something, 2 for bad usage or "
      "input, and 3 if nothing was found but something could not be looked at.");

  std::map<const CLI::App*, RunCommand> commands;
  const auto add = [&](const char* name, RunCommand (*define)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name);
    commands.emplace(command, define(*command));
  };
  add("serve", define_serve);
  add("inject", define_inject);
  add("explain", define_explain);
  add("check", define_check);
  add("audit", define_audit);
  add("doctor", define_doctor);
  add("top", define_top);
  add("monitor", define_monitor);
  add("await-rollout", define_await_rollout);
  add("preflight", define_preflight);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kFine : ExitCode::kBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return ExitCode::kBadInput;
  }
  const ExitCode code = commands.at(app.get_subcommands().front())();
  if (!std::cout.flush() || std::fflush(stdout) != 0) {
    throw std::runtime_error("cannot write to standard output");
  }
  return code;
}

}  // namespace
}  // namespace shm_injector::cli

int main(int argc, char** argv) {
  using shm_injector::cli::ExitCode;
  // A write past `ulimit -f` then fails with an error that we can report.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return std::to_underlying(shm_injector::cli::run(argc, argv));
  } catch (const std::bad_alloc&) {
    std::cerr << "shm-injector: out of memory; allow it more, or give it less input at a time\n";
  } catch (const shm_injector::cluster::ApiError& error) {
    std::cerr << "shm-injector: " << error.what() << '\n';
    return std::to_underlying(ExitCode::kCouldNotTell);
  } catch (const std::exception& error) {
    std::cerr << "shm-injector: " << error.what() << '\n';
  }
  return std::to_underlying(ExitCode::kBadInput);
}
