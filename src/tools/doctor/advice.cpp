#include "tools/doctor/advice.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <utility>

#include "advice/pod_default.h"
#include "tools/doctor/enlarging.h"

namespace shm_injector::doctor {
namespace {

constexpr std::int64_t kAmpleOpenFiles = 65536;

std::vector<Fix> raise_open_files(const Case& given) {
  std::vector<Fix> fixes;
  const auto add = [&](std::optional<Platform> platform, std::string text, std::string line) {
    if (platform && !given.may_be_on(*platform)) return;
    fixes.push_back({Remedy::kRaiseOpenFiles, platform, std::move(text), {std::move(line)}});
  };
  const auto hard = given.seen.open_files_hard;
  const auto soft = given.seen.open_files;
  const bool has_room = !hard || hard > soft;
  if (has_room) {
    add({}, "Raise the open-file limit in the shell that starts the job:",
        hard && soft < kAmpleOpenFiles
            ? std::format("ulimit -n {}", std::min(*hard, kAmpleOpenFiles))
            : "ulimit -n \"$(ulimit -Hn)\"");
  }
  add({},
      std::format("{} PyTorch share tensors by name, which holds no descriptors (but leaves "
                  "files if the job is killed):",
                  has_room ? "Or have" : "The hard limit is no higher, so have"),
      "torch.multiprocessing.set_sharing_strategy(\"file_system\")");
  if (hard >= kAmpleOpenFiles) return fixes;
  add(Platform::kDocker, "To raise the hard limit too:",
      std::format("docker run --ulimit nofile={0}:{0} ...", kAmpleOpenFiles));
  add(Platform::kCompose, "To raise the hard limit too, set this on the service:",
      std::format("ulimits: {{nofile: {}}}", kAmpleOpenFiles));
  return fixes;
}

/// Only the user can tell a dead job's files from those of one that runs, so we only list them.
std::vector<Fix> remove_leftovers(const Case& given) {
  if (given.seen.used == 0 && given.seen.free_inodes != 0) return {};
  const bool may_be_pod = given.pod != nullptr || given.may_be_on(Platform::kKubernetes);
  return {
      {.remedy = Remedy::kRemoveLeftovers,
       .text = std::format(
           "A process that is killed leaves its files in /dev/shm.{} List the files, and remove "
           "the leftovers that no running job uses:",
           may_be_pod ? " In a pod they outlast restarts, and go only when the pod is deleted."
                      : ""),
       .lines = {"ls -lhA /dev/shm"}}};
}

}  // namespace

bool Case::may_be_on(Platform platform) const {
  return platforms.empty() || std::ranges::contains(platforms, platform);
}

std::vector<Fix> advise(Remedy remedy, const Case& given) {
  const auto in_words = [&](std::string_view text) {
    return std::vector<Fix>{{remedy, {}, std::string(text)}};
  };
  switch (remedy) {
    // These are only ever among the advisor's steps.
    case Remedy::kRaiseMaximum:
    case Remedy::kRaiseLimitRange:
    case Remedy::kRecreatePod:
    case Remedy::kClearAtStart: return {};
    case Remedy::kEnlarge: return enlarge(given);
    case Remedy::kRaiseOpenFiles: return raise_open_files(given);
    case Remedy::kRemoveLeftovers: return remove_leftovers(given);
    case Remedy::kUpgradePytorch: return in_words("Upgrade PyTorch, if it is older than 1.10.1.");
    case Remedy::kMakeWritable:
      return in_words(
          "Mount a tmpfs at /dev/shm for reading and writing, with mode 1777. In a pod, that is an "
          "emptyDir with medium: Memory whose mount is not readOnly.");
    case Remedy::kRaiseMemory:
      return in_words(
          "If the OOM killer struck (OOMKilled in kubectl describe pod or docker inspect, or a "
          "line in dmesg), raise the memory limit, or use fewer workers or smaller batches.");
    case Remedy::kMoveJoblibFolder:
      return {{remedy,
               {},
               "Set JOBLIB_TEMP_FOLDER to a folder on a disk with room for the job's arrays. They "
               "then need no space in /dev/shm:",
               {"export JOBLIB_TEMP_FOLDER=/tmp"}}};
    case Remedy::kAvoidHugePages:
      return in_words(
          "Set huge_pages = off, for initdb too: it reads postgresql.conf.sample, and from "
          "PostgreSQL 16 takes -c huge_pages=off. Or give the container a hugepages-2Mi limit "
          "above shared_buffers.");
    case Remedy::kKeepOneVolume: return in_words(advice::pod_default::kCure);
    case Remedy::kAlignSize:
      return in_words(
          "If the volume is mounted at /dev/shm, give it medium: Memory and a sizeLimit in Mi or "
          "Gi. Filling it then gives an error, and the pod stays.");
  }
  std::unreachable();
}

std::vector<Fix> as_fixes(const std::vector<advice::Step>& steps,
                          std::optional<Platform> platform) {
  std::vector<Fix> fixes;
  for (const auto& step : steps) {
    fixes.push_back({step.remedy, platform, step.text, step.lines});
    if (!step.command.empty()) fixes.back().lines.push_back(step.command);
  }
  return fixes;
}

std::string_view title_of(Platform platform) {
  // In the order of Platform.
  constexpr std::array<std::string_view, std::to_underlying(Platform::kHost) + 1> kTitles = {
      "Kubernetes",
      "Kubeflow notebooks",
      "OpenShift",
      "Docker",
      "Compose",
      "SageMaker local mode",
      "Apptainer and Singularity",
      "Managed services, such as SageMaker Studio and Cloud ML",
      "Linux with no container"};
  return kTitles.at(std::to_underlying(platform));
}

}  // namespace shm_injector::doctor
