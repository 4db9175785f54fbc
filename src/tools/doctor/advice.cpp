#include "tools/doctor/advice.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "shm_injector/keys.h"

namespace shm_injector::doctor {
namespace {

using enum Platform;

constexpr std::array kEveryPlatform = {kKubernetes,     kKubeflow,  kOpenShift, kDocker, kCompose,
                                       kSageMakerLocal, kApptainer, kManaged,   kHost};
constexpr std::int64_t kAmpleOpenFiles = 65536;

/// Docker, Compose and mount all read "2g" and "512m" as binary sizes.
std::string short_size(Bytes size) {
  return size % kGi == 0 ? std::format("{}g", size / kGi) : std::format("{}m", size / kMi);
}

/// Collects the ways to apply one remedy.
class Adviser {
 public:
  Adviser(Remedy remedy, const Situation& situation)
      : remedy_(remedy), situation_(situation), quantity_(format_quantity(situation.size)) {}

  std::vector<Fix> advise() && {
    switch (remedy_) {
      case Remedy::kEnlarge: enlarge(); break;
      case Remedy::kRaiseOpenFiles: raise_open_files(); break;
      case Remedy::kUpgradePytorch: add({}, "Upgrade PyTorch, if it is older than 1.10.1."); break;
      case Remedy::kMakeWritable:
        add({},
            "Mount a tmpfs at /dev/shm for reading and writing, with mode 1777. In a pod, that is "
            "an emptyDir with medium: Memory whose mount is not readOnly.");
        break;
      case Remedy::kRemoveLeftovers:
        add({}, "When no job is running, remove the files that killed jobs left:",
            {"rm -f /dev/shm/torch_* /dev/shm/nccl-*"});
        break;
      case Remedy::kRaiseMemory:
        add({},
            "If the OOM killer struck (OOMKilled in kubectl describe pod or docker inspect, or a "
            "line in dmesg), raise the memory limit, or use fewer workers or smaller batches.");
        break;
      case Remedy::kAlignSize:
        add({},
            "Give the volume medium: Memory and a sizeLimit in Mi or Gi. Filling it then gives an "
            "error, and the pod stays.");
        break;
    }
    return std::move(fixes_);
  }

 private:
  /// Leaves out the advice for a platform that is ruled out.
  void add(std::optional<Platform> platform, std::string text,
           std::vector<std::string> lines = {}) {
    if (platform && !situation_.platforms.empty() && !is_known(*platform)) return;
    fixes_.push_back({remedy_, platform, std::move(text), std::move(lines)});
  }

  [[nodiscard]] bool is_known(Platform platform) const {
    return std::ranges::contains(situation_.platforms, platform);
  }

  void enlarge() {
    for (const Platform platform : kEveryPlatform) enlarge_on(platform);
  }

  void enlarge_on(Platform platform) {
    const auto size = short_size(situation_.size);
    switch (platform) {
      case kKubernetes:
      case kOpenShift: enlarge_pod(platform); break;
      case kKubeflow: enlarge_notebook(); break;
      case kDocker:
        add(platform, "Create the container again with a size:",
            {std::format("docker run --shm-size={} ...", size)});
        add(platform, "Or set a default in /etc/docker/daemon.json, and restart the daemon:",
            {std::format(R"({{"default-shm-size": "{}"}})", size)});
        break;
      case kCompose:
        add(platform, "Set this on the service (not under build), and run docker compose up:",
            {"shm_size: " + size});
        break;
      case kSageMakerLocal:
        add(platform, "Put this in ~/.sagemaker/config.yaml on the host:",
            {"local:", "  container_config:", "    shm_size: " + size});
        break;
      case kApptainer:
        add(platform,
            "The container shares the host's /dev/shm, or with --contain gets its own of half the "
            "host's memory. There is no size flag: clear or enlarge the host's, and ask your "
            "scheduler for enough memory.");
        break;
      case kManaged:
        add(platform,
            "There may be no setting. Try a larger instance type or smaller batches, or load data "
            "in the main process, which needs no shared memory:",
            {"DataLoader(dataset, num_workers=0)"});
        break;
      case kHost:
        add(platform, "Enlarge it in place, and in /etc/fstab to keep it:",
            {std::format("sudo mount -o remount,size={} /dev/shm", size)});
        break;
    }
  }

  [[nodiscard]] std::string opt_in(std::string_view program) const {
    return std::format("{} label namespace {} {}=true --overwrite",
                       situation_.kubectl.shell_prefix(program),
                       shell_word(situation_.namespace_name), keys::kEnabled);
  }

  void enlarge_pod(Platform platform) {
    const auto annotation = std::format("  annotations: {{{}: {}}}", keys::kSize, quantity_);
    if (situation_.was_patched) {
      add(platform, "Add this to the pod or its template, and create the pod again:",
          {"metadata:", annotation});
      return;
    }
    add(platform, "With shm-injector installed, opt the namespace in:",
        {opt_in(platform == kOpenShift ? "oc" : "kubectl")});
    // In a list of every platform, the YAML is given once.
    if (platform == kOpenShift && !is_known(kOpenShift)) {
      add(platform, "The rest is as on Kubernetes.");
      return;
    }
    add(platform, "Then add this to the pod or its template, and create the pod again:",
        {"metadata:", std::format("  labels: {{{}: ml}}", keys::kWorkload), annotation});
    add(platform, "Without shm-injector, add a volume, and mount it in each container:",
        {"volumes:", "  - name: dshm",
         std::format("    emptyDir: {{medium: Memory, sizeLimit: {}}}", quantity_),
         "containers:", "  - volumeMounts: [{name: dshm, mountPath: /dev/shm}]"});
  }

  void enlarge_notebook() {
    const auto annotate =
        std::format("{} -n {} annotate notebook {} {}={} --overwrite",
                    situation_.kubectl.shell_prefix(), shell_word(situation_.namespace_name),
                    shell_word(situation_.notebook), keys::kSize, quantity_);
    if (situation_.was_patched) {
      add(kKubeflow, "Run this, then stop and start the notebook:", {annotate});
      return;
    }
    add(kKubeflow, "With shm-injector installed, run these, then stop and start the notebook:",
        {opt_in("kubectl"), annotate});
    add(kKubeflow, "Without it, create the notebook with shared memory switched on in the form.");
  }

  void raise_open_files() {
    const auto hard = situation_.open_files_hard;
    const bool has_room = !hard || hard > situation_.open_files;
    if (has_room) {
      add({}, "Raise the limit in the shell that starts the job:",
          {hard ? std::format("ulimit -n {}", std::min(*hard, kAmpleOpenFiles))
                : "ulimit -n \"$(ulimit -Hn)\""});
    }
    add({},
        std::format("{} PyTorch share tensors by name, which holds no descriptors (but leaves "
                    "files if the job is killed):",
                    has_room ? "Or have" : "The hard limit is no higher, so have"),
        {"torch.multiprocessing.set_sharing_strategy(\"file_system\")"});
    if (hard >= kAmpleOpenFiles) return;
    add(kDocker, "To raise the hard limit too:",
        {std::format("docker run --ulimit nofile={0}:{0} ...", kAmpleOpenFiles)});
    add(kCompose, "To raise the hard limit too, set this on the service:",
        {std::format("ulimits: {{nofile: {}}}", kAmpleOpenFiles)});
  }

  Remedy remedy_;
  const Situation& situation_;
  std::string quantity_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> advise(Remedy remedy, const Situation& situation) {
  return Adviser(remedy, situation).advise();
}

std::string_view title_of(Platform platform) {
  // In the order of Platform.
  constexpr std::array<std::string_view, kEveryPlatform.size()> kTitles = {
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
