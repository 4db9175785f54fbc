#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <fstream>
#include <sstream>
#include <system_error>

#include "tools/doctor/probes.h"

namespace shm_injector::doctor {
namespace {

namespace fs = std::filesystem;

/// Empty if the file cannot be read.
std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string probe_shm(const fs::path& shm) {
  struct statvfs status{};
  if (statvfs(shm.c_str(), &status) != 0) return errno == ENOENT ? "exists 0\n" : "";
  auto lines = std::format("exists 1\nwritable {:d}\nfilesystem {} {} {} {} {}\n",
                           access(shm.c_str(), W_OK | X_OK) == 0, status.f_frsize, status.f_blocks,
                           status.f_bavail, status.f_files, status.f_ffree);
  std::error_code error;
  for (fs::directory_iterator entry(shm, error), end; entry != end; entry.increment(error)) {
    const auto name = entry->path().filename().string();
    struct stat file{};
    if ((name.starts_with("torch_") || name.starts_with("nccl-")) &&
        lstat(entry->path().c_str(), &file) == 0) {
      lines += std::format("leftover {} 512\n", file.st_blocks);
    }
  }
  return error ? lines : lines + "listed\n";
}

/// Walks up from the process's cgroup, because the limit of any ancestor applies too. A container
/// may see its cgroup's path on the host, while only its own cgroup is mounted. The walk then finds
/// that cgroup last, at the root of the mount.
std::string probe_cgroup(const fs::path& mount, fs::path group, const char* limit_file,
                         const char* events_file) {
  std::string lines;
  for (group = group.relative_path();; group = group.parent_path()) {
    lines += std::format("memory-limit {}\n{}\n{}\n", contents_of(mount / group / limit_file),
                         contents_of(mount / group / events_file),
                         contents_of(mount / group / "memory.stat"));
    if (group.empty()) return lines;
  }
}

}  // namespace

std::string probe_here(const fs::path& root) {
  std::string lines = probe_shm(root / "dev/shm");
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, group)) {
    if (controllers.empty()) {
      lines += probe_cgroup(root / "sys/fs/cgroup", group, "memory.max", "memory.events");
    } else if (controllers.contains("memory")) {
      lines += probe_cgroup(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes",
                            "memory.oom_control");
    }
  }
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0)
    lines += std::format("open-files {} {}\n", limit.rlim_cur, limit.rlim_max);
  return lines;
}

std::vector<Platform> detect_platforms(const fs::path& root,
                                       const std::function<bool(const char*)>& has_variable) {
  using enum Platform;
  const auto has_file = [&](const char* path) {
    std::error_code ignored;
    return fs::exists(root / path, ignored);
  };
  // The most specific tests come first, since a managed service is built on Kubernetes or Docker.
  if (has_variable("APPTAINER_CONTAINER") || has_variable("SINGULARITY_CONTAINER") ||
      has_file(".singularity.d")) {
    return {kApptainer};
  }
  if (const auto job = contents_of(root / "opt/ml/input/config/resourceconfig.json");
      !job.empty()) {
    // Hosted training calls its first host "algo-1". In local mode, the Estimator adds a random
    // suffix, and the ModelTrainer of SDK 3 gives an instance type such as "local_cpu".
    const bool is_local = job.contains("\"algo-1-") || job.contains("\"local_");
    return {is_local ? kSageMakerLocal : kManaged};
  }
  if (has_file("opt/ml/metadata/resource-metadata.json") || has_variable("CLOUD_ML_JOB_ID")) {
    return {kManaged};
  }
  if (has_variable("KUBERNETES_SERVICE_HOST")) {
    if (has_variable("NB_PREFIX")) return {kKubeflow};
    const bool openshift = has_file("var/run/secrets/kubernetes.io/serviceaccount/service-ca.crt");
    return {openshift ? kOpenShift : kKubernetes};
  }
  if (has_file(".dockerenv") || has_file("run/.containerenv")) return {kDocker, kCompose};
  return {};
}

}  // namespace shm_injector::doctor
