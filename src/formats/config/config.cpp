#include "formats/config/config.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "formats/config/selector_setting.h"
#include "formats/config/setting.h"
#include "formats/yaml/yaml_reader.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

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
  // Quantities saturate, so this one was larger still.
  if (*size == std::numeric_limits<Bytes>::max()) setting.fail_expecting("under 8Ei");
  return *size;
}

/// A name with any other character could never match, which is surely a mistake.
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

Mode read_mode(const Setting& setting) {
  return setting.one_of({"apply", "report"}) == 0 ? Mode::kApply : Mode::kReport;
}

Existing read_existing(const Setting& setting) {
  return static_cast<Existing>(setting.one_of({"cap", "keep", "raise"}));
}

/// Sets the field of Rules that `path` leads to, from what `read` returns.
template <auto read, auto... path>
void set_field(const Setting& setting, Rules& rules) {
  (rules.*....*path) = std::invoke(read, setting);
}

struct Key {
  std::string_view name;  ///< "mode", or "size.max" for a key in a group.
  void (*read)(const Setting&, Rules&);
  bool by_namespace = true;
};

constexpr auto kKeys = std::to_array<Key>({
    {"mode", set_field<read_mode, &Rules::mode>},
    {"size.percent", set_field<read_percent, &Rules::size, &SizeRules::percent>},
    {"size.fallback", set_field<read_size, &Rules::size, &SizeRules::fallback>},
    {"size.perAccelerator", set_field<read_size, &Rules::size, &SizeRules::per_accelerator>},
    {"size.min", set_field<read_size, &Rules::size, &SizeRules::min>},
    {"size.max", set_field<read_size, &Rules::size, &SizeRules::max>},
    {"existing", set_field<read_existing, &Rules::existing>},
    {"match.presets", set_field<read_presets, &Rules::match, &MatchRules::presets>},
    {"match.selectors", set_field<read_selectors, &Rules::match, &MatchRules::selectors>},
    {"match.images", set_field<read_image_globs, &Rules::match, &MatchRules::images>},
    {"match.accelerators", set_field<&Setting::boolean, &Rules::match, &MatchRules::accelerators>},
    {"match.auto", set_field<&Setting::boolean, &Rules::match, &MatchRules::automatic>},
    {"match.all", set_field<&Setting::boolean, &Rules::match, &MatchRules::all>},
    {"exclude.resources",
     set_field<read_resource_globs, &Rules::exclude, &ExcludeRules::resources>},
    {"exclude.runtimeClasses",
     set_field<read_class_globs, &Rules::exclude, &ExcludeRules::runtime_classes>},
    {"joblibTempFolder", set_field<&Setting::boolean, &Rules::joblib_temp_folder>},
    {"injectedAnnotations", set_field<read_annotations, &Rules::injected_annotations>},
    {"helperContainers", set_field<read_container_globs, &Rules::helper_containers>, false},
    {"acceleratorResources", set_field<read_resource_globs, &Rules::accelerator_resources>, false},
});

/// The names that may follow `prefix`, which is empty or a group's name with its dot.
Setting::Names names_after(std::string_view prefix, bool in_namespace) {
  Setting::Names names;
  for (const Key& key : kKeys) {
    if (!key.name.starts_with(prefix) || (in_namespace && !key.by_namespace)) continue;
    const auto rest = key.name.substr(prefix.size());
    const auto name = rest.substr(0, rest.find('.'));
    if (!std::ranges::contains(names, name)) names.emplace_back(name);
  }
  return names;
}

void read_keys(const Setting& map, const std::string& prefix, bool in_namespace, Rules& rules) {
  for (const auto& name : names_after(prefix, in_namespace)) {
    const auto setting = map.find(name);
    if (!setting) continue;
    const auto* key = std::ranges::find(kKeys, prefix + name, &Key::name);
    if (key != kKeys.end()) {
      key->read(*setting, rules);
    } else {
      setting->allow_keys(names_after(prefix + name + '.', in_namespace));
      read_keys(*setting, prefix + name + '.', in_namespace, rules);
    }
  }
}

/// Reads the top level, or an entry of `namespaces`, over the rules that it starts from.
Rules read_rules(const Setting& map, bool in_namespace, Rules rules) {
  auto names = names_after("", in_namespace);
  names.emplace_back(in_namespace ? "names" : "namespaces");
  map.allow_keys(names);
  read_keys(map, "", in_namespace, rules);
  if (const SizeRules& size = rules.size; size.min && size.max && *size.min > *size.max) {
    const Setting group = map.require("size");
    if (const auto min = group.find("min"))
      min->fail("is above the size.max of " + describe_size(*size.max));
    group.require("max").fail("is below the size.min of " + describe_size(*size.min));
  }
  return rules;
}

NamespaceRules read_namespace(const Setting& setting, const Rules& defaults) {
  NamespaceRules entry{.rules = read_rules(setting, /*in_namespace=*/true, defaults)};
  const Setting names = setting.require("names");
  entry.names = read_names(names, "*?", "a namespace's name, with * and ? as wildcards");
  if (entry.names.empty()) names.fail("is empty, so the entry would never apply");
  return entry;
}

Policy read_policy(const Setting& root) {
  Policy policy{.defaults = read_rules(root, /*in_namespace=*/false, {})};
  if (const auto namespaces = root.find("namespaces")) {
    for (const auto& entry : namespaces->items()) {
      policy.namespaces.push_back(read_namespace(entry, policy.defaults));
    }
  }
  return policy;
}

}  // namespace

std::expected<Policy, std::string> parse_config(std::string_view text) {
  auto file = yaml::read_file(text);
  if (!file) return std::unexpected(file.error().text());
  auto& documents = file->documents;
  std::erase_if(documents, [](const auto& document) { return document.type == yaml::Type::kNull; });
  if (documents.empty()) return Policy{};
  if (documents.size() > 1) {
    return std::unexpected(
        yaml::Error{documents[1].line, "a second document; the configuration is only one"}.text());
  }
  try {
    return read_policy(Setting(documents.front()));
  } catch (const ConfigError& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace shm_injector
