#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "net/http/listen_address.h"

/// The flags of the commands that run in a pod.
namespace shm_injector::cli {

struct LogFlags {
  std::string format = "text";
  std::string level = "info";

  void add_to(CLI::App& command, const std::string& level_description);
  void apply() const;
};

void add_listen_flag(CLI::App& command, const std::string& name, ListenAddress& target,
                     const std::string& description);

/// Also sets `folder` to the default path of the service account's files in a pod.
void add_account_flag(CLI::App& command, std::string& folder);

}  // namespace shm_injector::cli
