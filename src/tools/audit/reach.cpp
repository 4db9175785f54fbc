#include "tools/audit/reach.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::audit {
namespace {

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

/// What is left of a key when the usual slips are set aside: letter case, punctuation, a missing
/// ".io" and "enable" for "enabled".
std::string gist_of(std::string_view key) {
  std::string gist = lowercase(key);
  if (const auto domain = gist.find(".io/"); domain != std::string::npos) gist.erase(domain, 3);
  std::erase_if(gist, [](char c) { return c == '-' || c == '_' || c == '.' || c == '/'; });
  if (gist.ends_with('d')) gist.pop_back();
  return gist;
}

bool says_no(std::string_view value) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"false", "no", "off", "0", "disabled"},
      [&](auto word) { return reads_as(value, word); });
}

/// How someone tried to meet the requirement, and missed.
std::optional<std::string> find_near_miss(const LabelRequirement& requirement,
                                          const Namespace& in) {
  if (!wants_label(requirement)) return std::nullopt;
  const auto gist = gist_of(requirement.key);
  // Any value may be a try at "true". Of a team's name, only another spelling is.
  const auto was_meant = [&](std::string_view value) {
    return std::ranges::any_of(requirement.values, [&](const auto& wanted) {
      return wanted == "true" ? !says_no(value) : reads_as(value, lowercase(wanted));
    });
  };
  for (const auto& [kind, entries] :
       {std::pair("label", &in.labels), {"annotation", &in.annotations}}) {
    for (const auto& [key, value] : *entries) {
      if (gist_of(key) != gist || !(requirement.values.empty() || was_meant(value))) continue;
      return std::format("the namespace has the {} {}={}, but only the exact label {} counts", kind,
                         printable(key), printable(value), label_argument(requirement));
    }
  }
  return std::nullopt;
}

Reach explain_outside(const std::vector<LabelRequirement>& missing, const Namespace& in) {
  for (const auto& requirement : missing) {
    if (auto sentence = find_near_miss(requirement, in)) {
      return {Cause::kLabelNearMiss, *std::move(sentence)};
    }
  }
  return {Cause::kNotOptedIn, "the namespace has not opted in"};
}

/// By when the namespace had all the labels that it needs. Empty if that is not recorded.
std::string opted_in_by(const LabelSelector& selector, const Namespace& in) {
  std::string latest;
  for (const auto& requirement : selector.requirements) {
    const auto time = in.labelled_by.find(requirement.key);
    if (wants_label(requirement) && time != in.labelled_by.end()) {
      latest = std::max(latest, time->second);
    }
  }
  return latest;
}

/// The selectors let the pod in, as far as they can be checked.
Reach explain_inside(const Pod& pod, const Namespace* in, const Release& release) {
  const cluster::Registration& registration = release.registration;
  if (!pod.created.empty() && pod.created < registration.created) {
    return {Cause::kOlderThanWebhook, "the pod is older than the webhook"};
  }
  if (in == nullptr) return {Cause::kUnknown, "the namespace's labels could not be seen"};
  const auto opted_in = opted_in_by(registration.namespace_selector, *in);
  if (!pod.created.empty() && pod.created < opted_in) {
    return {Cause::kOlderThanOptIn, "the pod is older than the namespace's opt-in"};
  }
  if (release.basis == Basis::kAssumed) {
    return {Cause::kUnknown, "the namespace has opted in, but the webhook could not be looked for"};
  }
  if (pod.created.empty() || pod.created == opted_in || pod.created == registration.created) {
    return {Cause::kUnknown,
            "the pod came just before the webhook applied here, or the call failed"};
  }
  if (registration.has_match_conditions) {
    return {Cause::kUnknown, "the webhook's matchConditions left the pod out, or the call failed"};
  }
  return {Cause::kCallFailed,
          "the call to the webhook failed, unless labels or settings have changed since"};
}

Reach explain(const Pod& pod, const Namespace* in, const Release& release,
              const std::vector<LabelRequirement>& missing) {
  if (release.basis == Basis::kNotInstalled) {
    return {Cause::kNotInstalled, "the webhook is not installed"};
  }
  if (release.basis == Basis::kConfig) return {Cause::kPreview, "this is a preview"};
  if (!release.registration.object_selector.matches(pod.workload.labels)) {
    return {Cause::kPodNotSelected, "the webhook's objectSelector leaves the pod out"};
  }
  if (in != nullptr && !missing.empty()) return explain_outside(missing, *in);
  if (release.policy.rules_for(pod.namespace_name).mode == Mode::kReport) {
    return {Cause::kReportMode, "the webhook only reports in this namespace"};
  }
  return explain_inside(pod, in, release);
}

}  // namespace

std::string_view code_of(Cause cause) {
  switch (cause) {
    case Cause::kNotInstalled: return "not-installed";
    case Cause::kPreview: return "preview";
    case Cause::kNamespaceExcluded: return "namespace-excluded";
    case Cause::kLabelNearMiss: return "label-near-miss";
    case Cause::kNotOptedIn: return "not-opted-in";
    case Cause::kPodNotSelected: return "pod-not-selected";
    case Cause::kReportMode: return "report-mode";
    case Cause::kOlderThanWebhook: return "older-than-webhook";
    case Cause::kOlderThanOptIn: return "older-than-opt-in";
    case Cause::kCallFailed: return "call-failed";
    case Cause::kUnknown: return "unknown";
  }
  std::unreachable();
}

bool Reach::is_outside() const {
  return cause == Cause::kNamespaceExcluded || cause == Cause::kLabelNearMiss ||
         cause == Cause::kNotOptedIn || cause == Cause::kPodNotSelected;
}

bool Reach::is_attainable() const {
  return cause != Cause::kNamespaceExcluded && cause != Cause::kPodNotSelected;
}

Reach find_reach(const Pod& pod, const Namespace* in, const Release& release) {
  const StringMap name_alone = {{std::string(kNameLabel), pod.namespace_name}};
  const auto missing =
      unmet(release.registration.namespace_selector, in != nullptr ? in->labels : name_alone);
  if (std::ranges::contains(missing, kNameLabel, &LabelRequirement::key)) {
    return {Cause::kNamespaceExcluded, "the webhook leaves this namespace out by name"};
  }
  Reach reach = explain(pod, in, release, missing);
  if (reach.is_attainable()) {
    for (const auto& requirement : missing) reach.labels.push_back(label_argument(requirement));
  }
  return reach;
}

}  // namespace shm_injector::audit
