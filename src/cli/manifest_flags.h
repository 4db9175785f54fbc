#pragma once

#include <CLI/CLI.hpp>
#include <expected>
#include <functional>
#include <string>
#include <vector>

#include "tools/manifests/manifests.h"

namespace shm_injector::cli {

/// The flags that `inject` and `explain` share.
class ManifestFlags {
 public:
  /// This must not move while `command` is in use.
  void add_to(CLI::App& command);

  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  [[nodiscard]] ManifestOptions load_options() const;

  using Visit = std::function<std::expected<void, yaml::Error>(const std::string& path,
                                                               const std::string& bytes)>;

  /// Reads and visits every file, so that one run reports each that is bad. False if any was.
  [[nodiscard]] bool for_each_file(const Visit& visit) const;

 private:
  std::vector<std::string> files_;
  std::string config_;
  std::string namespace_name_;
  Level level_ = Level::kTrue;
};

/// "train.yaml:12", which terminals and editors make a link of.
std::string location_of(const std::string& path, const WorkloadReport& workload);

/// For a file with no workload: says on standard error what it is, if it is no manifest at all.
void remark_on_other_file(const std::string& path, std::string_view bytes);

/// "Deployment/train".
std::string name_of(const WorkloadReport& workload);

}  // namespace shm_injector::cli
