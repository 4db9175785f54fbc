#include "tools/doctor/enlarging.h"

#include <format>
#include <optional>
#include <string>
#include <utility>

#include "shm_injector/joblib.h"

namespace shm_injector::doctor {
namespace {

using enum Platform;

/// Docker, Compose and mount all read "2g" and "512m" as binary sizes.
std::string short_size(Bytes size) {
  return size % kGi == 0 ? std::format("{}g", size / kGi) : std::format("{}m", size / kMi);
}

/// With no pod to look at, words in capitals stand in for its names.
std::vector<Fix> in_any_pod(Platform platform, const Case& given) {
  advice::Prospect prospect{
      .reach = advice::reach_at_auto(/*namespace_is_known=*/false),
      .kubectl = given.kubectl.shell_prefix(platform == kOpenShift ? "oc" : "kubectl"),
      .joblib_folder = "/tmp"};
  // No folder is safe for every pod, so it is better to need none.
  if (assess(given.situation).size <= joblib::kThreshold)
    prospect.own_volume_max = joblib::kSizeUnderThreshold;
  if (platform == kKubeflow) {
    prospect.notebook = "NOTEBOOK";
    prospect.renewal.renew =
        "Then stop and start the notebook. With Notebooks v2, put the annotation in the "
        "Workspace's "
        "spec.podTemplate.podMetadata.annotations instead.";
  }
  prospect.may_be_larger = !given.situation.size;
  advice::Assessment size_alone = given.assessment;
  size_alone.memory_limit.reset();
  return as_fixes(steps_for({}, size_alone, prospect), platform);
}

std::vector<Fix> in_full(Platform platform, const Case& given) {
  const auto size = short_size(given.assessment.size);
  const auto fix = [&](std::string text, std::vector<std::string> lines = {}) {
    return Fix{Remedy::kEnlarge, platform, std::move(text), std::move(lines)};
  };
  const std::string set_default =
      "set a default in /etc/docker/daemon.json. Then reload the daemon, which stops no container, "
      "and "
      "create yours again:";
  const auto default_size = std::format(R"({{"default-shm-size": "{}"}})", size);
  switch (platform) {
    case kKubernetes:
    case kOpenShift:
    case kKubeflow: return in_any_pod(platform, given);
    case kDocker:
      return {fix("Create the container again with a size:",
                  {std::format("docker run --shm-size={} ...", size)}),
              fix("Or " + set_default, {default_size})};
    case kCompose:
      return {fix("Set this on the service (not under build), and create its container again:",
                  {"shm_size: " + size})};
    case kSageMakerLocal:
      return {fix("For an Estimator of SDK 2, put this in ~/.sagemaker/config.yaml on the host:",
                  {"local:", "  container_config:", "    shm_size: " + size}),
              fix("The ModelTrainer of SDK 3 does not read that file, so " + set_default,
                  {default_size})};
    case kApptainer:
      return {fix(
          "The container shares the host's /dev/shm, or with --contain gets its own of "
          "half the host's memory. There is no size flag: clear or enlarge the host's, and "
          "ask your scheduler for enough memory. With Singularity's --oci, the size is the admin's "
          "\"sessiondir max size\", 64 MiB by default: have that raised, or add --bind /dev.")};
    case kManaged:
      return {
          fix("There may be no setting. Try a larger instance type or smaller batches, or load "
              "data in the main process, which needs no shared memory:",
              {"DataLoader(dataset, num_workers=0)"})};
    case kHost:
      return {fix("Enlarge it in place, and in /etc/fstab to keep it:",
                  {std::format("sudo mount -o remount,size={} /dev/shm", size)})};
  }
  std::unreachable();
}

/// Most users are on Kubernetes or Docker, so the other platforms get one sentence each.
std::vector<Fix> on_unknown_platform(const Case& given) {
  auto fixes = in_full(kKubernetes, given);
  fixes.push_back(in_full(kDocker, given).front());
  const auto add = [&](Platform platform, std::string text) {
    fixes.push_back({Remedy::kEnlarge, platform, std::move(text)});
  };
  const auto size = short_size(given.assessment.size);
  add(kCompose, std::format("Set shm_size: {} on the service.", size));
  add(kKubeflow, "Do as on Kubernetes, and stop and start the notebook.");
  add(kOpenShift, "Do as on Kubernetes, with oc.");
  add(kSageMakerLocal, std::format("Set default-shm-size to {} in /etc/docker/daemon.json.", size));
  add(kApptainer, "Enlarge the host's /dev/shm, or with --oci add --bind /dev.");
  add(kManaged, "Try a larger instance, or num_workers=0.");
  // A host's /dev/shm is half of its memory by default, so a size chosen blind could shrink it.
  if (given.seen.size) {
    fixes.push_back(in_full(kHost, given).front());
  } else {
    add(kHost, "Remount /dev/shm with a larger size than df shows.");
  }
  return fixes;
}

}  // namespace

std::vector<Fix> enlarge(const Case& given) {
  if (given.assessment.cure != advice::Cure::kEnlarge) return {};
  if (given.pod != nullptr) {
    return as_fixes(steps_for(given.situation, given.assessment, given.pod->prospect),
                    given.pod->platform);
  }
  auto fixes = as_fixes(steps_for_limit(given.situation, given.assessment), {});
  if (given.platforms.empty()) fixes.append_range(on_unknown_platform(given));
  for (const Platform platform : given.platforms) fixes.append_range(in_full(platform, given));
  if (!given.situation.size) {
    fixes.insert(
        fixes.begin(),
        {.remedy = Remedy::kEnlarge,
         .text = std::format(
             "The log does not show the present size. If \"df -h /dev/shm\" shows {} or more, "
             "use twice what it shows in place of each size below.",
             format_quantity(given.assessment.size))});
  }
  return fixes;
}

}  // namespace shm_injector::doctor
