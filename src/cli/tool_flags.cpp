#include "cli/tool_flags.h"

#include <algorithm>
#include <format>

#include "cli/config_flag.h"
#include "cli/duration_flag.h"

namespace shm_injector::cli {

std::string must_not_be_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

void ToolFlags::add_cluster_and_output(CLI::App& command, const std::string& format) {
  command.add_option("-o,--output", output, "Output format")
      ->option_text(format + "|json")
      ->check(CLI::IsMember({format, std::string("json")}));
  command.add_option("--context", kubectl.context, "Passed on to kubectl")->type_name("NAME");
  command.add_option("--kubeconfig", kubectl.kubeconfig, "Passed on to kubectl")->type_name("FILE");
  add_duration_flag(command, "--timeout", kubectl.timeout,
                    "How long each call to the cluster may take, with any login; 0 is no limit");
}

void ToolFlags::add_scope(CLI::App& command) {
  auto* one = command
                  .add_option("-n,--namespace", scope.namespace_name,
                              "The namespace; the default is kubectl's current one")
                  ->type_name("NAME")
                  ->check(must_not_be_empty);
  command.add_flag("-A,--all-namespaces", scope.all_namespaces, "Take every namespace")
      ->excludes(one);
}

void ToolFlags::add_rules(CLI::App& command) {
  command.add_flag_callback(
      "--auto", [this] { level = std::max(level, Level::kAuto); },
      "Judge at the level auto, where ML platforms, accelerators and ML images count as ML too");
  command.add_flag_callback(
      "--all", [this] { level = Level::kAll; },
      "Judge at the level all: every workload is ML, unless it opts out");
  add_config_flag(command, config);
}

void ToolFlags::add_input(CLI::App& command, const std::string& flag,
                          const std::string& description) {
  const auto* file = command.add_option(flag, input, description + "; - is standard input")
                         ->type_name("FILE")
                         ->check(must_not_be_empty);
  const auto must_be_lone_dash = [file](const std::string& value) -> std::string {
    if (file->count() > 0) return std::format("{} gives the input already", file->get_name());
    return value == "-" ? "" : std::format("put {} before a file's name", file->get_name());
  };
  command.add_option("input", input, std::format("A lone - is short for {} -", file->get_name()))
      ->type_name("")
      ->check(must_be_lone_dash);
}

std::optional<Policy> ToolFlags::preview() const {
  return config.empty() ? std::nullopt : std::optional(load_policy(config));
}

}  // namespace shm_injector::cli
