#include "advice/coverage.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "shm_injector/applied.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector::advice {
namespace {

using cluster::WebhookEntry;
using Operator = LabelRequirement::Operator;

constexpr std::string_view kNameLabel = "kubernetes.io/metadata.name";
constexpr std::size_t kLongestKey = 317;

std::vector<LabelRequirement> unmet(const LabelSelector& selector, const StringMap& labels) {
  auto requirements = selector.requirements;
  std::erase_if(requirements,
                [&](const auto& one) { return LabelSelector{{one}}.matches(labels); });
  return requirements;
}

bool wants_label(const LabelRequirement& requirement) {
  return requirement.op == Operator::kIn || requirement.op == Operator::kExists;
}

std::string label_argument(const LabelRequirement& requirement) {
  const auto key = printable(requirement.key, kLongestKey);
  if (!wants_label(requirement)) return key + '-';
  return key + '=' + (requirement.values.empty() ? "true" : printable(requirement.values.front()));
}

/// Normalises a key so that the usual slips make no difference: letter case, punctuation, a missing
/// ".io" and "enable" for "enabled".
std::string normalised_key(std::string_view key) {
  std::string normalised = lowercase(key);
  if (const auto domain = normalised.find(".io/"); domain != std::string::npos)
    normalised.erase(domain, 3);
  std::erase_if(normalised, [](char c) { return c == '-' || c == '_' || c == '.' || c == '/'; });
  if (normalised.ends_with('d')) normalised.pop_back();
  return normalised;
}

bool says_no(std::string_view value) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"false", "no", "off", "0", "disabled"},
      [&](auto word) { return reads_as(value, word); });
}

/// Describes a label or annotation that looks like a failed attempt to meet the requirement.
std::optional<std::string> find_near_miss(const LabelRequirement& requirement,
                                          const Namespace& in) {
  if (!wants_label(requirement)) return std::nullopt;
  const auto normalised = normalised_key(requirement.key);
  // Any value of our label may be an attempt to opt in. For another label, such as a team's name,
  // only another spelling of the right value is one.
  const auto was_meant = [&](std::string_view value) {
    return std::ranges::any_of(requirement.values, [&](const auto& wanted) {
      return wanted == "true" || requirement.key == keys::kEnabled
                 ? !says_no(value)
                 : reads_as(value, lowercase(wanted));
    });
  };
  for (const auto& [kind, entries] :
       {std::pair("label", &in.labels), {"annotation", &in.annotations}}) {
    for (const auto& [key, value] : *entries) {
      if (normalised_key(key) != normalised || !(requirement.values.empty() || was_meant(value)))
        continue;
      return std::format("the namespace has the {} {}={}, but only the exact label {} counts", kind,
                         printable(key), printable(value), label_argument(requirement));
    }
  }
  return std::nullopt;
}

Coverage explain_outside(const std::vector<LabelRequirement>& missing, const Namespace& in) {
  for (const auto& requirement : missing) {
    if (auto sentence = find_near_miss(requirement, in)) {
      return {MissCause::kLabelNearMiss, *std::move(sentence)};
    }
  }
  return {MissCause::kNotOptedIn, "the namespace has not opted in"};
}

/// The time by which the namespace had all the labels that it needs. Empty if that is not recorded.
cluster::LabelTime opted_in_by(const LabelSelector& selector, const Namespace& in) {
  cluster::LabelTime last;
  for (const auto& requirement : selector.requirements) {
    const auto time = in.labelled_by.find(requirement.key);
    if (wants_label(requirement) && time != in.labelled_by.end() &&
        time->second.latest > last.latest) {
      last = time->second;
    }
  }
  return last;
}

/// Looks for signs that the pod has changed since it was admitted.
std::optional<Coverage> find_later_change(const Pod& pod) {
  if (pod.was_resized) return {{MissCause::kChangedSince, "the pod was resized in place"}};
  const auto applied = Applied::of(pod.workload);
  const Volume* volume = applied ? pod.workload.find_volume(applied->volume) : nullptr;
  if (volume == nullptr || !applied->describes(*volume)) return std::nullopt;
  if (pod.workload.annotation(keys::kByFallbackPolicy)) {
    return {{MissCause::kChangedSince,
             "the fallback policy patched the pod, and it has changed since"}};
  }
  return {{MissCause::kChangedSince,
           "the webhook patched the pod, but the pod or the settings have changed since"}};
}

/// Explains why a pod was missed although the selectors, as far as they can be checked, let it in.
Coverage explain_inside(const Pod& pod, const Namespace* in, const Release& release,
                        const WebhookEntry& entry) {
  if (auto change = find_later_change(pod)) return *std::move(change);
  const std::string& registered = release.registration.created;
  if (!pod.created.empty() && pod.created < registered) {
    return {MissCause::kOlderThanWebhook, "the pod is older than the webhook"};
  }
  if (in == nullptr) return {MissCause::kUnknown, "the namespace's labels could not be seen"};
  const auto opted_in = opted_in_by(entry.namespace_selector, *in);
  if (!pod.created.empty() && pod.created < opted_in.latest) {
    if (opted_in.is_exact)
      return {MissCause::kOlderThanOptIn, "the pod is older than the namespace's opt-in"};
    return {MissCause::kUnknown,
            "the namespace has been edited since the pod was made, so either it opted in later or "
            "the call failed"};
  }
  if (release.rules_source == RulesSource::kAssumed) {
    return {MissCause::kUnknown,
            "the namespace has opted in, but whether the webhook is installed, or only reports, "
            "could not be seen"};
  }
  if (pod.created.empty() || pod.created == opted_in.latest || pod.created == registered) {
    return {MissCause::kUnknown,
            "the pod was made just before the webhook began to cover its namespace, or the call "
            "failed"};
  }
  if (entry.has_match_conditions) {
    return {MissCause::kUnknown,
            "the webhook's matchConditions left the pod out, or the call failed"};
  }
  if (pod.was_relabelled) {
    return {MissCause::kUnknown,
            "the pod got some of its labels after it was made, or the call failed"};
  }
  return {MissCause::kCallFailed,
          "the call to the webhook failed, unless the settings have changed since"};
}

/// The level that a label such as "Auto" was meant to give.
Level level_meant(const Namespace* in) {
  if (in == nullptr || !in->labels.contains(keys::kEnabled)) return Level::kTrue;
  const std::string& value = in->labels.find(keys::kEnabled)->second;
  const auto* level =
      std::ranges::find_if(kLevels, [&](Level each) { return reads_as(value, level_name(each)); });
  return level == kLevels.end() ? Level::kTrue : *level;
}

Coverage explain(const Pod& pod, const Namespace* in, const Release& release,
                 const WebhookEntry& entry, const std::vector<LabelRequirement>& missing) {
  if (release.rules_source == RulesSource::kNotInstalled) {
    return {MissCause::kNotInstalled, "the webhook is not installed"};
  }
  if (release.rules_source == RulesSource::kConfig)
    return {MissCause::kPreview, "this is a preview"};
  if (!entry.object_selector.matches(pod.workload.labels)) {
    return {MissCause::kPodNotSelected, "the webhook's objectSelector leaves the pod out"};
  }
  if (in != nullptr && !missing.empty()) return explain_outside(missing, *in);
  if (release.policy.rules_for(pod.namespace_name).mode == Mode::kReport) {
    return {MissCause::kReportMode, "the webhook only reports in this namespace"};
  }
  return explain_inside(pod, in, release, entry);
}

Coverage find_coverage(const Pod& pod, const Namespace* in, const Release& release, Level needed,
                       Level wanted) {
  const WebhookEntry* present = in != nullptr ? release.entry_for(in->labels) : nullptr;
  const bool is_too_low = present != nullptr && present->level < needed;
  const WebhookEntry* entry = present != nullptr && !is_too_low
                                  ? present
                                  : release.entry_from(std::max({needed, wanted, level_meant(in)}));
  if (entry == nullptr) entry = &release.registration.entries.back();

  const StringMap name_alone = {{std::string(kNameLabel), pod.namespace_name}};
  auto missing = unmet(entry->namespace_selector, in != nullptr ? in->labels : name_alone);
  if (std::ranges::contains(missing, kNameLabel, &LabelRequirement::key)) {
    return {MissCause::kNamespaceExcluded, "the webhook leaves this namespace out by name"};
  }
  Coverage coverage = explain(pod, in, release, *entry, missing);
  if (!coverage.is_attainable()) return coverage;
  if (is_too_low && coverage.cause != MissCause::kNotInstalled &&
      coverage.cause != MissCause::kPreview) {
    coverage = {MissCause::kLevelTooLow,
                std::format("the namespace is at the level {}, and the pod needs the level {}",
                            level_name(present->level), level_name(needed))};
  }
  coverage.only_reports = release.policy.rules_for(pod.namespace_name).mode == Mode::kReport;
  coverage.namespace_is_known = in != nullptr;
  const bool has_record = Applied::of(pod.workload) || pod.workload.our_volume() != nullptr;
  coverage.is_installed = release.rules_source == RulesSource::kInstalled ||
                          (release.rules_source == RulesSource::kAssumed && has_record);
  coverage.is_called = coverage.is_installed && (in != nullptr ? missing.empty() : has_record);
  if (coverage.is_called) missing.clear();
  for (const auto& requirement : missing) coverage.labels.push_back(label_argument(requirement));
  coverage.labelled_level = entry->level;
  if (entry->level < needed) coverage.level_to_configure = needed;
  return coverage;
}

}  // namespace

std::string_view code_of(MissCause cause) {
  switch (cause) {
    case MissCause::kNotInstalled: return "not-installed";
    case MissCause::kPreview: return "preview";
    case MissCause::kNamespaceExcluded: return "namespace-excluded";
    case MissCause::kLabelNearMiss: return "label-near-miss";
    case MissCause::kNotOptedIn: return "not-opted-in";
    case MissCause::kLevelTooLow: return "level-too-low";
    case MissCause::kPodNotSelected: return "pod-not-selected";
    case MissCause::kReportMode: return "report-mode";
    case MissCause::kChangedSince: return "changed-since";
    case MissCause::kOlderThanWebhook: return "older-than-webhook";
    case MissCause::kOlderThanOptIn: return "older-than-opt-in";
    case MissCause::kCallFailed: return "call-failed";
    case MissCause::kUnknown: return "unknown";
  }
  std::unreachable();
}

bool Coverage::is_outside() const {
  return cause == MissCause::kNamespaceExcluded || cause == MissCause::kLabelNearMiss ||
         cause == MissCause::kNotOptedIn || cause == MissCause::kPodNotSelected;
}

bool Coverage::is_attainable() const {
  return cause != MissCause::kNamespaceExcluded && cause != MissCause::kPodNotSelected;
}

std::string label_command(const Kubectl& kubectl, const std::string& namespace_name,
                          const Coverage& coverage) {
  auto command = kubectl.shell_prefix() + " label namespace " + shell_word(namespace_name);
  for (const auto& label : coverage.labels) command += ' ' + shell_word(label);
  return coverage.namespace_is_known ? command + " --overwrite" : command;
}

Coverage coverage_at_auto(bool namespace_is_known) {
  return {.labels = {std::format("{}={}", keys::kEnabled, level_name(Level::kAuto))},
          .labelled_level = Level::kAuto,
          .namespace_is_known = namespace_is_known};
}

Webhooks::Webhooks(cluster::Snapshot& snapshot, const std::optional<Policy>& preview)
    : snapshot_(snapshot), releases_(find_releases(snapshot, preview)) {}

const Release& Webhooks::release_for(const Pod& pod) const {
  if (releases_.size() == 1) return releases_.front();
  const auto found = std::ranges::find_if(releases_, [&](const Release& release) {
    return !find_coverage(pod, snapshot_.namespace_of(pod), release, Level::kTrue, Level::kTrue)
                .is_outside();
  });
  return found == releases_.end() ? releases_.front() : *found;
}

Level Webhooks::level_of(const Pod& pod) const {
  const Namespace* in = snapshot_.namespace_of(pod);
  const WebhookEntry* entry = in != nullptr ? release_for(pod).entry_for(in->labels) : nullptr;
  return entry != nullptr ? entry->level : Level::kTrue;
}

Rules Webhooks::rules_for(const Pod& pod) const {
  return at_level(release_for(pod).policy.rules_for(pod.namespace_name), level_of(pod));
}

Coverage Webhooks::coverage(const Pod& pod, Level needed, Level wanted) const {
  return find_coverage(pod, snapshot_.namespace_of(pod), release_for(pod), needed, wanted);
}

std::string Webhooks::setting(const Pod& pod, std::string_view key, std::string_view word) const {
  const auto& entries = release_for(pod).policy.namespaces;
  const auto entry = std::ranges::find_if(entries, [&](const NamespaceRules& each) {
    return any_glob_matches(each.names, pod.namespace_name);
  });
  const auto within =
      entry == entries.end() ? "" : std::format("namespaces[{}].", entry - entries.begin());
  return std::format("config.{}{}=\"{}\"", within, key, word);
}

}  // namespace shm_injector::advice
