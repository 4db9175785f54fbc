#include "cli/server_flags.h"

#include <map>
#include <stdexcept>

#include "support/log.h"

namespace shm_injector::cli {
namespace {

const std::map<std::string, log::Level> kLevelsByName = {{"debug", log::Level::kDebug},
                                                         {"info", log::Level::kInfo},
                                                         {"warn", log::Level::kWarn},
                                                         {"error", log::Level::kError}};

}  // namespace

void LogFlags::add_to(CLI::App& command, const std::string& level_description) {
  command.add_option("--log-format", format, "How log lines are written")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  command.add_option("--log-level", level, level_description)
      ->check(CLI::IsMember(kLevelsByName))
      ->capture_default_str();
}

void LogFlags::apply() const {
  log::configure(format == "json" ? log::Format::kJson : log::Format::kText,
                 kLevelsByName.at(level));
}

void add_listen_flag(CLI::App& command, const std::string& name, ListenAddress& target,
                     const std::string& description) {
  const auto assign = [name, &target](const std::string& text) {
    try {
      target = ListenAddress::parse(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  command.add_option_function<std::string>(name, assign, description)
      ->type_name("HOST:PORT")
      ->default_str(target.text());
}

void add_account_flag(CLI::App& command, std::string& folder) {
  folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  command
      .add_option("--service-account-dir", folder,
                  "The folder with the service account's files token, ca.crt and namespace")
      ->type_name("FOLDER")
      ->capture_default_str();
}

}  // namespace shm_injector::cli
