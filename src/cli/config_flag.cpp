#include "cli/config_flag.h"

#include <stdexcept>
#include <utility>

#include "formats/config/config.h"
#include "support/input.h"

namespace shm_injector::cli {

void add_config_flag(CLI::App& command, std::string& path) {
  command.add_option("--config", path, "Configuration file; every key has a default")
      ->type_name("FILE");
}

Policy load_policy(const std::string& path) {
  if (path.empty()) return {};
  constexpr std::size_t kMaxMebibytes = 1;  // A ConfigMap has the same limit.
  auto policy = parse_config(read_input(path, kMaxMebibytes));
  if (!policy) throw std::runtime_error(input_name(path) + ": " + policy.error());
  return *std::move(policy);
}

}  // namespace shm_injector::cli
