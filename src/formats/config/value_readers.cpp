#include "formats/config/value_readers.h"

#include <limits>

#include "formats/config/selector_setting.h"
#include "shm_injector/keys.h"
#include "shm_injector/platforms.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

/// Refuses a name with a character that is not allowed, since such a name could never match.
std::vector<std::string> read_names(const Setting& setting, std::string_view also_allowed,
                                    std::string_view expected) {
  const auto allowed = std::string("abcdefghijklmnopqrstuvwxyz0123456789-").append(also_allowed);
  std::vector<std::string> names;
  for (const auto& item : setting.items()) {
    const std::string& name = names.emplace_back(item.string());
    if (name.empty() || name.find_first_not_of(allowed) != std::string::npos) {
      item.fail_expecting(expected);
    }
  }
  return names;
}

}  // namespace

bool read_boolean(const Setting& setting) { return setting.boolean(); }

Percent read_percent(const Setting& setting) {
  std::string number = setting.scalar();
  if (number.ends_with('%')) number.pop_back();
  const auto percent = Percent::parse(number);
  if (!percent || *percent < Percent(1)) setting.fail_expecting("a number from 1 to 100");
  return *percent;
}

Bytes read_size(const Setting& setting) {
  const auto size = parse_quantity(setting.scalar());
  if (!size) setting.fail_expecting("a Kubernetes quantity such as 512Mi or 8Gi");
  if (*size < kMi) setting.fail_expecting("at least 1Mi (write a unit, as in 512Mi or 8Gi)");
  // Parsing saturates at this value, so the written quantity may be larger still.
  if (*size == std::numeric_limits<Bytes>::max()) setting.fail_expecting("under 8Ei");
  return *size;
}

std::vector<std::string> read_image_globs(const Setting& setting) {
  constexpr std::string_view kExpected =
      "an image with no tag or digest, such as ml-team/trainer, with * and ? as wildcards";
  for (const auto& item : setting.items()) {
    const std::string pattern = item.string();
    if (pattern.substr(pattern.rfind('/') + 1).contains(':') || pattern.starts_with('/') ||
        pattern.ends_with('/')) {
      item.fail_expecting(kExpected);
    }
  }
  return read_names(setting, "._:/*?", kExpected);
}

std::vector<std::string> read_resource_globs(const Setting& setting) {
  constexpr std::string_view kExpected =
      "a resource such as nvidia.com/gpu, with * and ? as wildcards";
  for (const auto& item : setting.items()) {
    if (item.string().find_first_of("/*?") == std::string::npos) item.fail_expecting(kExpected);
  }
  return read_names(setting, "ABCDEFGHIJKLMNOPQRSTUVWXYZ._/*?", kExpected);
}

std::vector<std::string> read_presets(const Setting& setting) {
  const auto known = known_preset_names();
  std::vector<std::string> presets;
  for (const auto& name : setting.items()) presets.push_back(known[name.one_of(known)]);
  return presets;
}

std::vector<LabelSelector> read_selectors(const Setting& setting) {
  std::vector<LabelSelector> selectors;
  for (const auto& item : setting.items()) selectors.push_back(read_selector(item));
  return selectors;
}

std::vector<std::string> read_container_globs(const Setting& setting) {
  return read_names(setting, "*?", "a container's name, with * and ? as wildcards");
}

std::vector<std::string> read_class_globs(const Setting& setting) {
  return read_names(setting, ".*?", "a runtime class's name, with * and ? as wildcards");
}

StringMap read_annotations(const Setting& setting) {
  const std::vector<std::string> checked_by_kubernetes = {
      "kubernetes.io/config.mirror", "controller.kubernetes.io/pod-deletion-cost",
      "scheduler.alpha.kubernetes.io/tolerations", "*.security.*.kubernetes.io/*"};
  StringMap annotations;
  for (const auto& key : setting.keys()) {
    const Setting value = setting.require(key);
    if (key.starts_with(keys::kPrefix)) value.fail("is one of the webhook's own keys");
    if (any_glob_matches(checked_by_kubernetes, key)) {
      value.fail("is a key that Kubernetes checks, so it could get pods refused");
    }
    annotations.emplace(checked_key(value, key, "an annotation"), value.string());
  }
  return annotations;
}

std::vector<std::string> read_namespace_globs(const Setting& setting) {
  return read_names(setting, "*?", "a namespace's name, with * and ? as wildcards");
}

}  // namespace shm_injector
