#include <algorithm>
#include <chrono>
#include <format>
#include <ranges>
#include <utility>

#include "cluster/object_readers.h"
#include "shm_injector/text.h"
#include "tools/check/inputs.h"

namespace shm_injector::check {
namespace {

using advice::MissCause;
using cluster::ConfigCarrier;
using cluster::Release;
using cluster::WebhookEntry;

constexpr std::size_t kNamespacesToTry = 3;

class WorkingCheck {
 public:
  WorkingCheck(const CheckInputs& inputs, const advice::Webhooks& installed, DryRuns& dry_runs)
      : inputs_(inputs), installed_(installed), dry_runs_(dry_runs) {}

  std::vector<Finding> run() && {
    if (installed_.releases().front().rules_source == cluster::RulesSource::kNotInstalled)
      return {not_registered()};
    // Namespaces with the same webhook entry and rules behave alike, so one result stands for all.
    std::map<std::pair<const WebhookEntry*, const Rules*>, std::vector<cluster::Pod>> groups;
    for (const auto& name : inputs_.namespaces()) {
      cluster::Pod pod = probe_in(name);
      const Release& release = installed_.release_for(pod);
      if (const auto coverage = installed_.coverage(pod); coverage.is_outside()) {
        note_failed_opt_in(pod, coverage);
      } else {
        groups[{&entry_of(pod), &release.policy.rules_for(name)}].push_back(std::move(pod));
      }
    }
    for (const auto& [key, pods] : groups) {
      Finding result;
      for (const auto& pod : pods | std::views::take(kNamespacesToTry)) {
        result = try_pod(pod);
        if (result.result != Result::kNotChecked) break;
      }
      results_.push_back(std::move(result));
    }
    if (results_.empty()) {
      return {
          lack_of_replicas(installed_.releases().front().registration)
              .value_or(finding_with(
                  Result::kNotChecked,
                  "No namespace that was checked has opted in. Check again after you label one."))};
    }
    std::ranges::sort(results_, {}, &Finding::sentence);
    return std::move(results_);
  }

 private:
  static Finding finding_with(Result result, std::string sentence = "") {
    return {"working", "The webhook patches new pods", result, std::move(sentence)};
  }

  [[nodiscard]] Finding not_registered() const {
    if (std::ranges::all_of(inputs_.snapshot.carriers, &ConfigCarrier::is_pod))
      return finding_with(Result::kSkipped, "It is not installed yet.");
    return failure(
        "no-registration",
        "The webhook is deployed, but has no MutatingWebhookConfiguration, so nothing calls it.",
        {"Run \"helm upgrade\", or apply the manifests again, which brings it back."});
  }

  /// An ML pod for the dry run, with the labels that any objectSelector asks for.
  [[nodiscard]] cluster::Pod probe_in(const std::string& namespace_name) const {
    using enum LabelRequirement::Operator;
    cluster::Pod pod{.namespace_name = namespace_name};
    pod.workload.labels.emplace(keys::kWorkload, "ml");
    for (const Release& release : installed_.releases()) {
      for (const auto& wanted : release.registration.entries.front().object_selector.requirements) {
        if (wanted.op != kIn && wanted.op != kExists) continue;
        pod.workload.labels[wanted.key] = wanted.values.empty() ? "true" : wanted.values.front();
      }
    }
    return pod;
  }

  [[nodiscard]] const WebhookEntry& entry_of(const cluster::Pod& pod) const {
    const Release& release = installed_.release_for(pod);
    const WebhookEntry* entry = release.entry_from(installed_.level_of(pod));
    return entry != nullptr ? *entry : release.registration.entries.front();
  }

  /// Adds a finding if someone has tried to opt the namespace in, but the selectors leave it out.
  void note_failed_opt_in(const cluster::Pod& pod, const advice::Coverage& coverage) {
    const cluster::Namespace* in = inputs_.snapshot.namespace_of(pod);
    const auto has_level = [&](Level level) {
      const auto label = in->labels.find(keys::kEnabled);
      return label != in->labels.end() && label->second == level_name(level);
    };
    if (coverage.cause != MissCause::kLabelNearMiss &&
        (in == nullptr || std::ranges::none_of(kLevels, has_level))) {
      return;
    }
    Finding result = finding_with(
        Result::kFailed,
        std::format("The webhook is not called in {}: {}.", pod.namespace_name,
                    coverage.cause == MissCause::kNotOptedIn
                        ? "the namespace has our label, but the webhook's selector asks for others"
                        : coverage.sentence));
    result.cause = "selector";
    if (coverage.labels.empty()) {
      result.cure.text = "Run the workloads in another namespace, or change the chart's selectors.";
    } else {
      result.cure = {
          .text = "Give the namespace the labels that the selector asks for.",
          .commands = {label_command(inputs_.connection.kubectl(), pod.namespace_name, coverage)}};
    }
    results_.push_back(std::move(result));
  }

  /// An image that a policy on registries is likely to allow in the pod's namespace.
  [[nodiscard]] std::string image_for(const cluster::Pod& pod) const {
    for (const AffectedPod& affected : inputs_.affected_pods) {
      if (affected.pod.namespace_name == pod.namespace_name)
        return affected.pod.workload.containers.back().image;
    }
    return std::string(kSampleImage);
  }

  Finding try_pod(const cluster::Pod& pod) {
    const auto start = std::chrono::steady_clock::now();
    const auto answer =
        dry_runs_.send({"pods", pod.namespace_name}, sample_pod(pod, image_for(pod)));
    const bool timed_out = std::chrono::steady_clock::now() - start >= entry_of(pod).timeout;

    const auto dry_run = "A dry run in " + pod.namespace_name;
    if (!answer && !answer.error().is_failure_of_webhook("*pods.shm-injector.io")) {
      Finding unchecked = finding_with(Result::kNotChecked).unchecked(answer.error());
      if (answer.error().is_refusal())
        unchecked.sentence =
            std::format("{} was refused: \"{}\".", dry_run, answer.error().cause());
      return lack_of_replicas(installed_.release_for(pod).registration).value_or(unchecked);
    }
    const Workload admitted = answer ? cluster::read_pod(answer->object).workload : Workload{};
    const bool by_fallback_policy = admitted.annotation(keys::kByFallbackPolicy).has_value();
    if (admitted.annotation(keys::kApplied) && !by_fallback_policy)
      return finding_with(Result::kPassed, dry_run + " came back patched.");

    if (const Decision expected = decide(admitted, installed_.rules_for(pod));
        answer && !by_fallback_policy && expected.changes.empty()) {
      return lack_of_replicas(installed_.release_for(pod).registration)
          .value_or(
              finding_with(Result::kNotChecked,
                           std::format("{} shows nothing, as the webhook leaves the pod alone: {}.",
                                       dry_run, expected.sentence)));
    }
    // Our warning on an unpatched pod shows report mode, even to a user who may not read the
    // settings.
    const auto is_ours = [](const auto& text) { return text.starts_with(keys::kWarningPrefix); };
    const bool has_reported = answer && std::ranges::any_of(answer->warnings, is_ours);
    if (answer && !has_reported && !installed_.coverage(pod).is_called) {
      return finding_with(Result::kNotChecked,
                          dry_run +
                              " came back unchanged, but whether the webhook is installed, and the "
                              "namespace has opted in, could not be seen.");
    }
    const std::string error = answer ? "" : answer.error().cause();
    Finding result = has_reported ? in_report_mode(pod) : diagnose(pod, error, timed_out);
    const auto outcome = !answer              ? std::format("was refused: \"{}\"", error)
                         : by_fallback_policy ? "was patched only by the fallback policy"
                                              : "came back unchanged";
    result.sentence = std::format("{} {}. {}", dry_run, outcome, result.sentence);
    return result;
  }

  static Finding failure(std::string cause, std::string detail, advice::Step cure) {
    Finding result = finding_with(Result::kFailed, std::move(detail));
    result.cause = std::move(cause);
    result.cure = std::move(cure);
    return result;
  }

  [[nodiscard]] Finding in_report_mode(const cluster::Pod& pod) const {
    return failure("report-mode", "The webhook answers, but is in report mode there.",
                   {.text = "When you are ready, turn report mode off in shm-injector's chart.",
                    .values = {installed_.setting(pod, "mode", "apply")}});
  }

  [[nodiscard]] std::optional<Finding> lack_of_replicas(
      const cluster::Registration& registration) const {
    const cluster::Snapshot& snapshot = inputs_.snapshot;
    const auto& within = registration.service_namespace;
    if (!std::ranges::contains(snapshot.replicas_listed_in, within) ||
        std::ranges::any_of(carriers_of(registration, snapshot), &ConfigCarrier::is_ready))
      return std::nullopt;
    return failure(
        "no-ready-replica", "The webhook has no ready replica.",
        {.text = "See why its pods are missing or not ready.",
         .commands = {std::format(
             "{} describe deployments,pods {} --selector=app.kubernetes.io/name=shm-injector",
             inputs_.connection.kubectl().shell_prefix(),
             within.empty() ? "--all-namespaces" : "-n " + shell_word(within))}});
  }

  /// The API server does not tell its client why a call failed open, so this goes by what else can
  /// be seen.
  [[nodiscard]] Finding diagnose(const cluster::Pod& pod, const std::string& error,
                                 bool timed_out) const {
    const cluster::Registration& registration = installed_.release_for(pod).registration;
    const WebhookEntry& entry = entry_of(pod);
    const auto replicas = carriers_of(registration, inputs_.snapshot);
    if (auto lack = lack_of_replicas(registration)) return *std::move(lack);
    const std::string repair_bundle =
        "See that the caBundle holds the CA of the replicas' certificate, and that no GitOps tool "
        "overwrites it.";
    const std::string open_network =
        "Let the control plane reach the webhook's port, in any firewall and NetworkPolicy. If it "
        "cannot reach the addresses of pods at all, set hostNetwork.enabled in the chart.";
    if (!entry.has_ca_bundle || glob_matches("* failed calling webhook *: x509: *", error)) {
      return failure("ca-bundle",
                     std::format("The caBundle of {} {}.", registration.name,
                                 entry.has_ca_bundle ? "does not verify the replicas" : "is empty"),
                     {repair_bundle});
    }
    if (timed_out || !error.empty()) {
      return failure("unreachable", "The control plane probably cannot reach the replicas.",
                     {open_network});
    }
    if (replicas.empty()) {
      return failure("call-failed", "The call failed, and the replicas could not be seen.",
                     {"See that a replica is ready. " + repair_bundle + ' ' + open_network});
    }
    if (entry.has_match_conditions) {
      return finding_with(Result::kNotChecked,
                          "The webhook's matchConditions may leave this pod out.");
    }
    return failure("call-failed",
                   "The call failed at once. Either the caBundle does not verify the replicas, or "
                   "the control plane cannot reach them. The API server's log says which.",
                   {repair_bundle + ' ' + open_network});
  }

  const CheckInputs& inputs_;
  const advice::Webhooks& installed_;
  DryRuns& dry_runs_;
  std::vector<Finding> results_;
};

}  // namespace

std::vector<Finding> check_working(const CheckInputs& inputs, const advice::Webhooks& installed,
                                   DryRuns& dry_runs) {
  return WorkingCheck(inputs, installed, dry_runs).run();
}

}  // namespace shm_injector::check
