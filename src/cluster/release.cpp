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
  return {.namespace_selector = {{{std::string(keys::kEnabled), kIn, {"true"}},
                                  {"kubernetes.io/metadata.name", kNotIn, {"kube-system"}}}}};
}

std::vector<const ConfigCarrier*> carriers_of(const Registration& registration,
                                              const Snapshot& snapshot) {
  std::vector<const ConfigCarrier*> carriers;
  for (const auto& carrier : snapshot.carriers) {
    if (carrier.instance == registration.instance &&
        (registration.service_namespace.empty() ||
         carrier.namespace_name == registration.service_namespace)) {
      carriers.push_back(&carrier);
    }
  }
  return carriers;
}

/// Ready pods tell what is in force: during a stuck rollout, the Deployment's is not.
Policy policy_of(const Registration& registration, Snapshot& snapshot) {
  const auto say = [&](std::string_view problem) {
    snapshot.caveats.push_back(std::format("Webhook {}: {}.", registration.name, problem));
  };
  const auto carriers = carriers_of(registration, snapshot);
  if (carriers.empty()) {
    say("its configuration was not found, so the defaults are assumed");
    return {};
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
  say(std::format("its configuration cannot be read ({}), so the defaults are assumed",
                  policy.error()));
  return {};
}

}  // namespace

std::vector<Release> find_releases(Snapshot& snapshot, const std::optional<Policy>& preview) {
  if (preview) return {{Basis::kConfig, default_registration(), *preview}};
  if (!snapshot.registrations) return {{Basis::kAssumed, default_registration()}};
  if (snapshot.registrations->empty()) return {{Basis::kNotInstalled, default_registration()}};
  std::vector<Release> releases;
  for (const auto& registration : *snapshot.registrations) {
    releases.push_back({Basis::kInstalled, registration, policy_of(registration, snapshot)});
  }
  return releases;
}

}  // namespace shm_injector::cluster
