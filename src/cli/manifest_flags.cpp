#include "cli/manifest_flags.h"

#include <algorithm>
#include <format>
#include <iostream>
#include <stdexcept>
#include <system_error>

#include "cli/config_flag.h"
#include "cli/level_flags.h"
#include "support/input.h"
#include "tools/manifests/other_files.h"

namespace shm_injector::cli {

void ManifestFlags::add_to(CLI::App& command) {
  command.add_option("FILE", files_, "Manifests in YAML or JSON, or - for standard input")
      ->type_name("")
      ->required();
  add_level_flags(command, level_);
  command
      .add_option("-n,--namespace", namespace_name_,
                  "Use this namespace's settings for objects that name none")
      ->type_name("NAMESPACE");
  add_config_flag(command, config_);
}

ManifestOptions ManifestFlags::load_options() const {
  if (std::ranges::count(files_, "-") + (config_ == "-" ? 1 : 0) > 1) {
    throw std::runtime_error("standard input (-) can be read only once");
  }
  return {.policy = load_policy(config_),
          .level = level_,
          .default_namespace = namespace_name_,
          .auto_flag = "--auto"};
}

bool ManifestFlags::for_each_file(const Visit& visit) const {
  bool all_fine = true;
  const auto report = [&](const std::string& problem) {
    std::cerr << "shm-injector: " << problem << '\n';
    all_fine = false;
  };
  for (const auto& path : files_) {
    try {
      const auto result = visit(path, read_input(path));
      if (!result) report(input_name(path) + ": " + result.error().text());
    } catch (const std::system_error& error) {
      report(error.what());
    }
  }
  return all_fine;
}

std::string location_of(const std::string& path, const WorkloadReport& workload) {
  return std::format("{}:{}", path == "-" ? "stdin" : printable_path(path), workload.line);
}

void remark_on_other_file(const std::string& path, std::string_view bytes) {
  if (const auto remark = describe_other_file(bytes)) {
    std::cerr << "shm-injector: " << input_name(path) << ": " << *remark << '\n';
  }
}

std::string name_of(const WorkloadReport& workload) {
  return workload.name.empty() ? workload.kind : workload.kind + '/' + workload.name;
}

}  // namespace shm_injector::cli
