#include "tools/doctor/enlarging.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "shm_injector/keys.h"
#include "shm_injector/sizing.h"

namespace shm_injector::doctor {
namespace {

using enum Platform;

std::optional<Bytes> if_limited(std::optional<Bytes> value) {
  return value == kUnlimited ? std::nullopt : value;
}

Bytes round_up(Bytes size, Bytes unit) { return (size + unit - 1) / unit * unit; }

/// Docker, Compose and mount all read "2g" and "512m" as binary sizes.
std::string short_size(Bytes size) {
  return size % kGi == 0 ? std::format("{}g", size / kGi) : std::format("{}m", size / kMi);
}

std::vector<Fix> in_full(Platform platform, const Situation& situation) {
  const auto size = short_size(situation.size);
  const auto fix = [&](std::string text, std::vector<std::string> lines = {}) {
    return Fix{Remedy::kEnlarge, platform, std::move(text), std::move(lines)};
  };
  const std::string set_default =
      "set a default in /etc/docker/daemon.json. It takes a restart of the daemon, which stops the "
      "running containers:";
  const auto default_size = std::format(R"({{"default-shm-size": "{}"}})", size);
  switch (platform) {
    case kKubernetes:
    case kOpenShift:
    case kKubeflow: return enlarge_pod(platform, situation);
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
      return {
          fix("The container shares the host's /dev/shm, or with --contain gets its own of "
              "half the host's memory. There is no size flag: clear or enlarge the host's, and "
              "ask your scheduler for enough memory.")};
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
std::vector<Fix> on_unknown_platform(const Situation& situation) {
  auto fixes = in_full(kKubernetes, situation);
  fixes.push_back(in_full(kDocker, situation).front());
  const auto add = [&](Platform platform, std::string text) {
    fixes.push_back({Remedy::kEnlarge, platform, std::move(text), {}, true});
  };
  const auto size = short_size(situation.size);
  add(kCompose, std::format("Set shm_size: {} on the service.", size));
  add(kKubeflow, std::format("Annotate the Notebook {}={}; stop and start it.", keys::kSize,
                             format_quantity(situation.size)));
  add(kOpenShift, "Do as on Kubernetes, with oc.");
  add(kSageMakerLocal, std::format("Set default-shm-size to {} in /etc/docker/daemon.json.", size));
  add(kApptainer, "Enlarge the host's /dev/shm.");
  add(kManaged, "Try a larger instance, or num_workers=0.");
  // A host's /dev/shm is half of its memory by default, so a size chosen blind could shrink it.
  if (situation.seen.size) {
    fixes.push_back(in_full(kHost, situation).front());
  } else {
    add(kHost, "Remount /dev/shm with a larger size than df shows.");
  }
  return fixes;
}

}  // namespace

Bytes size_to_advise(const Situation& situation, const LogReading& log) {
  const PodWebhook* webhook = situation.pod != nullptr ? &situation.pod->webhook : nullptr;
  const auto limit = if_limited(situation.seen.memory_limit);
  const Bytes usual = webhook != nullptr
                          ? webhook->usual_size
                          : work_out_size({}, Container{.memory_limit = limit}, {}).size;
  constexpr Bytes kSafeToDouble = kUnlimited / 4;
  const Bytes current =
      std::clamp(if_limited(situation.seen.size).value_or(0), log.shm_size, kSafeToDouble);
  const Bytes requested = webhook != nullptr ? webhook->requested_size : 0;
  const Bytes least = round_up(std::max(current, log.largest_size) + 1, kMi);
  // A size that was asked for and never granted has not proved too small.
  if (whole_mebibytes(requested) >= least) return whole_mebibytes(requested);

  // What a message names is seldom all that the program keeps there.
  const Bytes with_margin = log.largest_size + (log.largest_size / 4);
  Bytes size = std::max({usual, least, round_up(with_margin, with_margin > kGi ? kGi : kMi),
                         2 * std::max(whole_mebibytes(current), kRuntimeDefaultSize)});
  if (limit && size_ceiling(*limit) >= least) size = std::min(size, size_ceiling(*limit));
  if (webhook != nullptr && webhook->reach != Reach::kNever && webhook->max_size >= least) {
    size = std::min(size, *webhook->max_size);
  }
  return size;
}

std::vector<Fix> enlarge(const Situation& situation) {
  std::vector<Fix> fixes;
  const auto limit = if_limited(situation.seen.memory_limit);
  if (limit && situation.size > size_ceiling(*limit)) {
    fixes.push_back(
        {.remedy = Remedy::kRaiseMemory,
         .text = std::format("First raise the memory limit: {} has no room for {} of /dev/shm.",
                             describe_size(*limit), describe_size(situation.size))});
  }
  const auto add = [&](std::vector<Fix> more) {
    std::ranges::move(more, std::back_inserter(fixes));
  };
  if (situation.platforms.empty()) add(on_unknown_platform(situation));
  for (const Platform platform : situation.platforms) add(in_full(platform, situation));
  return fixes;
}

}  // namespace shm_injector::doctor
