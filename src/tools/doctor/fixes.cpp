#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "shm_injector/joblib.h"
#include "tools/doctor/doctor.h"

namespace shm_injector::doctor {
namespace {

using advice::Step;
using enum Platform;

struct PlatformName {
  const char* code;
  const char* title;
};

/// In the order of Platform.
constexpr auto kPlatformNames = std::to_array<PlatformName>({
    {"kubernetes", "Kubernetes"},
    {"kubeflow", "Kubeflow notebooks"},
    {"openshift", "OpenShift"},
    {"docker", "Docker"},
    {"compose", "Compose"},
    {"sagemaker-local", "SageMaker local mode"},
    {"apptainer", "Apptainer and Singularity"},
    {"managed", "Managed services, such as SageMaker Studio and Cloud ML"},
    {"host", "Linux with no container"},
});

const PlatformName& name_of(Platform platform) {
  return kPlatformNames.at(std::to_underlying(platform));
}

class FixWriter {
 public:
  FixWriter(const Evidence& evidence, const advice::Assessment& assessment, report::Report& report)
      : evidence_(evidence),
        seen_(evidence.seen.value_or(Observation{})),
        assessment_(assessment),
        report_(report),
        // Docker, Compose and mount all read "2g" and "512m" as binary sizes.
        size_(assessment.size % kGi == 0 ? std::format("{}g", assessment.size / kGi)
                                         : std::format("{}m", assessment.size / kMi)) {}

  void write(const std::vector<Remedy>& remedies) {
    const bool is_memory = assessment_.cure == advice::Cure::kEmptyVolume ||
                           assessment_.cure == advice::Cure::kMoreMemory;
    if (is_memory) add_advisors_steps();
    for (const Remedy& remedy : remedies) {
      if (is_memory && std::ranges::contains(assessment_.steps, remedy, &Step::remedy)) continue;
      remedy_ = remedy;
      if (remedy == kEnlarge) {
        enlarge();
      } else if (remedy == kRaiseOpenFiles) {
        raise_open_files();
      } else if (remedy == kRemoveLeftovers) {
        remove_leftovers();
      } else {
        say({}, std::string(remedy.text),
            remedy.line.empty() ? Lines{} : Lines{std::string(remedy.line)});
      }
    }
  }

 private:
  using Lines = std::vector<std::string>;

  void add(std::optional<Platform> platform, Step step) {
    Lines lines = step.lines;
    lines.append_range(step.commands);
    report_.fields["fixes"].push_back(
        {{"remedy", step.remedy.code},
         {"platform", report::or_null(platform ? name_of(*platform).code : "")},
         {"text", step.text},
         {"lines", lines}});
    report_.findings.push_back({.subject = platform ? name_of(*platform).title : "On any platform",
                                .result = report::Result::kSkipped,
                                .cure = std::move(step)});
  }

  void say(std::optional<Platform> platform, std::string text, Lines lines = {}) {
    add(platform, {.text = std::move(text), .lines = std::move(lines), .remedy = remedy_});
  }

  [[nodiscard]] bool may_be_on(Platform platform) const {
    return evidence_.platforms.empty() || std::ranges::contains(evidence_.platforms, platform);
  }

  /// With no pod, the advisor's step to enlarge is left out, since each platform has its own way.
  void add_advisors_steps() {
    for (const Step& step : assessment_.steps) {
      if (evidence_.next) {
        add(evidence_.platforms.front(), step);
      } else if (step.remedy != kEnlarge) {
        add({}, step);
      }
    }
  }

  void raise_open_files() {
    constexpr std::int64_t kAmple = 65536;
    const auto hard = seen_.open_files_hard;
    const bool has_room = !hard || hard > seen_.open_files;
    if (has_room) {
      say({}, "Raise the open-file limit in the shell that starts the job:",
          {hard && seen_.open_files < kAmple ? std::format("ulimit -n {}", std::min(*hard, kAmple))
                                             : "ulimit -n \"$(ulimit -Hn)\""});
    }
    say({},
        std::format("{} PyTorch share tensors by name, which holds no descriptors (but leaves "
                    "files if the job is killed):",
                    has_room ? "Or have" : "The hard limit is no higher, so have"),
        {"torch.multiprocessing.set_sharing_strategy(\"file_system\")"});
    if (hard < kAmple && may_be_on(kDocker)) {
      say(kDocker, "To raise the hard limit too:",
          {std::format("docker run --ulimit nofile={0}:{0} ...", kAmple)});
    }
    if (hard < kAmple && may_be_on(kCompose)) {
      say(kCompose, "To raise the hard limit too, set this on the service:",
          {std::format("ulimits: {{nofile: {}}}", kAmple)});
    }
  }

  /// Only the user can tell a dead job's files from a running job's, so the command only lists
  /// them.
  void remove_leftovers() {
    if (seen_.used == 0 && seen_.free_inodes != 0) return;
    say({},
        std::format("A process that is killed leaves its files in /dev/shm.{} List the files, and "
                    "remove the leftovers that no running job uses:",
                    evidence_.next || may_be_on(kKubernetes)
                        ? " In a pod they outlast restarts, and go only when the pod is deleted."
                        : ""),
        {"ls -lhA /dev/shm"});
  }

  void enlarge() {
    if (assessment_.cure != advice::Cure::kMoreShm) return;
    if (!evidence_.next && !evidence_.state.size) {
      say({}, std::format("The log does not show the present size. If \"df -h /dev/shm\" shows {} "
                          "or more, use twice what it shows in place of each size below.",
                          format_quantity(assessment_.size)));
    }
    add_advisors_steps();
    if (evidence_.next) return;
    if (evidence_.platforms.empty()) enlarge_anywhere();
    for (const Platform platform : evidence_.platforms) enlarge_on(platform);
  }

  /// With no pod to look at, the advice has placeholders such as NAMESPACE and NOTEBOOK.
  void enlarge_in_any_pod(Platform platform) {
    const advice::ShmState& state = evidence_.state;
    advice::NextPod next{.usual_size = advice::next_pod_under(state.memory_limit).usual_size,
                         .coverage = advice::coverage_at_auto(/*namespace_is_known=*/false),
                         .kubectl = evidence_.kubectl,
                         .joblib_folder = "/tmp",
                         .may_be_larger = !state.size};
    // No JOBLIB_TEMP_FOLDER is safe for every pod, so stay under joblib's threshold if possible.
    if (assess(state).size <= joblib::kThreshold) next.own_volume_max = joblib::kSizeUnderThreshold;
    if (platform == kKubeflow) {
      next.notebook = "NOTEBOOK";
      next.recreation.how =
          "Then stop and start the notebook. With Notebooks v2, put the annotation in the "
          "Workspace's spec.podTemplate.podMetadata.annotations instead.";
    }
    for (const Step& step : assess(state, next).steps) {
      if (step.remedy == kEnlarge) add(platform, step);
    }
  }

  void enlarge_on(Platform platform) {
    const std::string set_default =
        "set a default in /etc/docker/daemon.json. Then reload the daemon, which stops no "
        "container, and create yours again:";
    const auto default_size = std::format(R"({{"default-shm-size": "{}"}})", size_);
    switch (platform) {
      case kKubernetes:
      case kOpenShift:
      case kKubeflow: return enlarge_in_any_pod(platform);
      case kDocker:
        say(platform, "Create the container again with a size:",
            {std::format("docker run --shm-size={} ...", size_)});
        if (!evidence_.platforms.empty()) say(platform, "Or " + set_default, {default_size});
        return;
      case kCompose:
        return say(platform,
                   "Set this on the service (not under build), and create its container again:",
                   {"shm_size: " + size_});
      case kSageMakerLocal:
        say(platform,
            "For an Estimator of SDK 2, put this in ~/.sagemaker/config.yaml on the host:",
            {"local:", "  container_config:", "    shm_size: " + size_});
        return say(platform, "The ModelTrainer of SDK 3 does not read that file, so " + set_default,
                   {default_size});
      case kApptainer:
        return say(platform,
                   "The container shares the host's /dev/shm, or with --contain gets its own of "
                   "half the host's memory. There is no size flag: clear or enlarge the host's, "
                   "and ask your scheduler for enough memory. With Singularity's --oci, the size "
                   "is the admin's \"sessiondir max size\", 64 MiB by default: have that raised, "
                   "or add --bind /dev.");
      case kManaged:
        return say(platform,
                   "There may be no setting. Try a larger instance type or smaller batches, or "
                   "load data in the main process, which needs no shared memory:",
                   {"DataLoader(dataset, num_workers=0)"});
      case kHost:
        // A host's /dev/shm is half of its memory by default, so a guessed size could shrink it.
        if (!seen_.size) return say(kHost, "Remount /dev/shm with a larger size than df shows.");
        return say(platform, "Enlarge it in place, and in /etc/fstab to keep it:",
                   {std::format("sudo mount -o remount,size={} /dev/shm", size_)});
    }
  }

  /// Most users are on Kubernetes or Docker, so the other platforms get one sentence each.
  void enlarge_anywhere() {
    enlarge_on(kKubernetes);
    enlarge_on(kDocker);
    say(kCompose, std::format("Set shm_size: {} on the service.", size_));
    say(kKubeflow, "Do as on Kubernetes, and stop and start the notebook.");
    say(kOpenShift, "Do as on Kubernetes, with oc.");
    say(kSageMakerLocal,
        std::format("Set default-shm-size to {} in /etc/docker/daemon.json.", size_));
    say(kApptainer, "Enlarge the host's /dev/shm, or with --oci add --bind /dev.");
    say(kManaged, "Try a larger instance, or num_workers=0.");
    enlarge_on(kHost);
  }

  const Evidence& evidence_;
  Observation seen_;
  const advice::Assessment& assessment_;
  report::Report& report_;
  std::string size_;
  Remedy remedy_;  ///< The remedy that is being written.
};

}  // namespace

void add_fixes(const Evidence& evidence, const advice::Assessment& assessment,
               const std::vector<Remedy>& remedies, report::Report& report) {
  report.fields["fixes"] = report.fields["platforms"] = report::Json::array();
  for (const Platform platform : evidence.platforms)
    report.fields["platforms"].push_back(name_of(platform).code);
  FixWriter(evidence, assessment, report).write(remedies);
}

}  // namespace shm_injector::doctor
