#include <format>
#include <string>
#include <utility>
#include <vector>

#include "shm_injector/keys.h"
#include "tools/doctor/enlarging.h"

namespace shm_injector::doctor {
namespace {

/// If no pod was examined, words in capitals stand in for its names.
const PodExam& any_pod() {
  static const PodExam pod{.target = {.namespace_name = "NAMESPACE"}, .notebook = "NOTEBOOK"};
  return pod;
}

class PodAdviser {
 public:
  PodAdviser(Platform platform, const Situation& situation)
      : platform_(platform),
        situation_(situation),
        pod_(situation.pod != nullptr ? *situation.pod : any_pod()),
        webhook_(pod_.webhook),
        quantity_(format_quantity(situation.size)) {}

  std::vector<Fix> advise() && {
    const bool is_in_reach = webhook_.reach == Reach::kReached && webhook_.is_installed;
    if (pod_.shm == ShmSource::kNode) {
      add("This pod uses a /dev/shm of its node. Ask the admin to clear or enlarge that one.");
    } else if (pod_.shm == ShmSource::kUnsizedVolume) {
      add(
          std::format("Volume {} has no sizeLimit, so it is as large as the pod's memory limit, or "
                      "else as the node. Give the pod more memory, and {}.",
                      pod_.volume, renew()));
    } else if (pod_.shm == ShmSource::kRuntime) {
      if (webhook_.reach != Reach::kNever) through_webhook();
      if (!is_in_reach) add_volume();
    } else if (pod_.shm == ShmSource::kSizedVolume && is_in_reach) {
      through_webhook();
    } else {
      add(std::format("Define volume {} like this, and {}:", pod_.volume, renew()), {empty_dir()});
    }
    return std::move(fixes_);
  }

 private:
  void add(std::string text, std::vector<std::string> lines = {}) {
    fixes_.push_back({Remedy::kEnlarge, platform_, std::move(text), std::move(lines)});
  }

  [[nodiscard]] std::string renew() const {
    if (!pod_.renew.empty()) return pod_.renew;
    return platform_ == Platform::kKubeflow ? "stop and start the notebook"
                                            : "create the pod again";
  }

  [[nodiscard]] std::string empty_dir() const {
    return std::format("emptyDir: {{medium: Memory, sizeLimit: {}}}", quantity_);
  }

  void through_webhook() {
    std::string_view lead = webhook_.is_installed ? "" : "With shm-injector installed, ";
    const auto step = [&](std::string text, std::vector<std::string> lines = {}) {
      text.insert(0, std::exchange(lead, "Then "));
      if (text.front() >= 'a') text.front() = static_cast<char>(text.front() - 'a' + 'A');
      add(std::move(text), std::move(lines));
    };
    if (webhook_.max_size && situation_.size > *webhook_.max_size) {
      step(
          std::format("ask the admin of shm-injector to raise size.max from {} to {} or more. No "
                      "annotation can go past it.",
                      format_quantity(*webhook_.max_size), quantity_));
      fixes_.back().remedy = Remedy::kRaiseMaximum;
    }
    if (webhook_.reach == Reach::kAfterOptIn) {
      step(webhook_.namespace_is_known ? "opt the namespace in:"
                                       : "opt the namespace in, unless that is done:",
           {opt_in()});
    }
    if (webhook_.offered_size >= situation_.size || webhook_.requested_size >= situation_.size) {
      step(std::format("{}. The new pod gets {}.", renew(), quantity_));
    } else if (platform_ == Platform::kKubeflow) {
      step(std::format("run this, and {}:", renew()), {annotate_notebook()});
    } else {
      step(std::format("add this to the pod or its template, and {}:", renew()),
           {"metadata:", std::format("  annotations: {{{}: {}}}", keys::kSize, quantity_)});
    }
  }

  /// A label that we have not seen may be at a higher level, and must not be overwritten.
  [[nodiscard]] std::string opt_in() const {
    const auto* program = platform_ == Platform::kOpenShift ? "oc" : "kubectl";
    return std::format("{} label namespace {} {}={}{}", situation_.kubectl.shell_prefix(program),
                       shell_word(pod_.target.namespace_name), keys::kEnabled,
                       level_name(Level::kAuto), webhook_.namespace_is_known ? " --overwrite" : "");
  }

  [[nodiscard]] std::string annotate_notebook() const {
    return std::format("{} -n {} annotate notebook {} {}={} --overwrite",
                       situation_.kubectl.shell_prefix(), shell_word(pod_.target.namespace_name),
                       shell_word(pod_.notebook), keys::kSize, quantity_);
  }

  void add_volume() {
    if (platform_ == Platform::kKubeflow) {
      add("Without shm-injector, create the notebook with shared memory switched on in the form.");
      return;
    }
    add("Without shm-injector, add a volume, and mount it in each container:",
        {"volumes:", "  - name: dshm", "    " + empty_dir(),
         "containers:", "  - volumeMounts: [{name: dshm, mountPath: /dev/shm}]"});
  }

  Platform platform_;
  const Situation& situation_;
  const PodExam& pod_;
  const PodWebhook& webhook_;
  std::string quantity_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> enlarge_pod(Platform platform, const Situation& situation) {
  return PodAdviser(platform, situation).advise();
}

}  // namespace shm_injector::doctor
