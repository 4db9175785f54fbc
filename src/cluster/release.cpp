#include "cluster/release.h"

#include <algorithm>
#include <format>
#include <tuple>
#include <utility>

#include "formats/config/config.h"
#include "shm_injector/keys.h"

namespace shm_injector::cluster {
namespace {

Registration default_registration() {
  using enum LabelRequirement::Operator;
  Registration registration;
  for (const Level level : kLevels) {
    registration.entries.push_back(
        {level,
         {{{std::string(keys::kEnabled), kIn, {std::string(level_name(level))}},
           {"kubernetes.io/metadata.name", kNotIn, {"kube-system"}}}}});
  }
  return registration;
}

/// The configuration in force is the one on the ready pods. During a stuck rollout, the Deployment
/// has a configuration that no ready replica uses.
std::optional<Policy> policy_of(const Registration& registration, Snapshot& snapshot) {
  const auto say = [&](std::string_view problem) {
    snapshot.caveats.push_back(std::format("Webhook {}: {}.", registration.name, problem));
  };
  const auto give_up = [&](const std::string& why) {
    snapshot.unread.emplace_back("the configuration of webhook " + registration.name,
                                 why + ", so the defaults are assumed");
  };
  const auto carriers = carriers_of(registration, snapshot);
  if (carriers.empty()) {
    give_up("it was not found");
    return std::nullopt;
  }
  const ConfigCarrier* best = std::ranges::max(carriers, {}, [](const ConfigCarrier* carrier) {
    return std::tuple(carrier->is_ready, !carrier->is_pod, carrier->created);
  });
  const auto differs = [&](const ConfigCarrier* other) { return other->config != best->config; };
  if (!best->is_ready) {
    say("no ready replica was seen, so new pods may be missed too");
  } else if (std::ranges::any_of(carriers, differs)) {
    say("a rollout is under way or stuck, so the newest ready replica's configuration is used");
  }
  auto policy = parse_config(best->config);
  if (policy) return *std::move(policy);
  give_up(policy.error());
  return std::nullopt;
}

}  // namespace

std::string_view code_of(RulesSource rules_source) {
  switch (rules_source) {
    case RulesSource::kInstalled: return "installed";
    case RulesSource::kAssumed: return "assumed";
    case RulesSource::kNotInstalled: return "not-installed";
    case RulesSource::kConfig: return "config";
  }
  std::unreachable();
}

std::string_view describe_rules_source(RulesSource rules_source) {
  switch (rules_source) {
    case RulesSource::kInstalled: return "Judged by the installed webhook.";
    case RulesSource::kAssumed:
      return "Judged by the default configuration and namespace selector.";
    case RulesSource::kNotInstalled:
      return "The webhook is not installed: this is a preview with its defaults.";
    case RulesSource::kConfig: return "This is a preview with the given configuration.";
  }
  std::unreachable();
}

std::vector<const ConfigCarrier*> carriers_of(const Registration& registration,
                                              const Snapshot& snapshot) {
  std::vector<const ConfigCarrier*> carriers;
  for (const auto& carrier : snapshot.carriers) {
    if (registration.service_namespace.empty() ||
        (carrier.namespace_name == registration.service_namespace &&
         carrier.account == registration.service_name)) {
      carriers.push_back(&carrier);
    }
  }
  return carriers;
}

std::vector<Release> find_releases(Snapshot& snapshot, const std::optional<Policy>& preview) {
  if (preview) return {{RulesSource::kConfig, default_registration(), *preview, true}};
  if (!snapshot.registrations) return {{RulesSource::kAssumed, default_registration()}};
  if (snapshot.registrations->empty())
    return {{RulesSource::kNotInstalled, default_registration(), {}, true}};
  std::vector<Release> releases;
  for (const auto& registration : *snapshot.registrations) {
    const auto policy = policy_of(registration, snapshot);
    releases.push_back(
        {RulesSource::kInstalled, registration, policy.value_or(Policy{}), policy.has_value()});
  }
  return releases;
}

const WebhookEntry* Release::entry_for(const StringMap& namespace_labels) const {
  const auto found = std::ranges::find_if(registration.entries, [&](const WebhookEntry& entry) {
    return entry.namespace_selector.matches(namespace_labels);
  });
  return found == registration.entries.end() ? nullptr : &*found;
}

const WebhookEntry* Release::entry_from(Level level) const {
  const auto found =
      std::ranges::lower_bound(registration.entries, level, {}, &WebhookEntry::level);
  return found == registration.entries.end() ? nullptr : &*found;
}

}  // namespace shm_injector::cluster
