#include "formats/config/config.h"

#include <limits>

#include "formats/config/selector_setting.h"
#include "formats/config/setting.h"
#include "formats/yaml/yaml_reader.h"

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

void override_size(const Setting& setting, SizeRules& size) {
  setting.allow_keys({"percent", "fallback", "perAccelerator", "min", "max"});
  if (const auto percent = setting.find("percent")) size.percent = read_percent(*percent);
  if (const auto fallback = setting.find("fallback")) size.fallback = read_size(*fallback);
  if (const auto each = setting.find("perAccelerator")) size.per_accelerator = read_size(*each);
  const auto min = setting.find("min");
  const auto max = setting.find("max");
  if (min) size.min = read_size(*min);
  if (max) size.max = read_size(*max);
  if (size.min && size.max && *size.min > *size.max) {
    if (min) min->fail("is above the size.max of " + describe_size(*size.max));
    max->fail("is below the size.min of " + describe_size(*size.min));
  }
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

void override_match(const Setting& setting, MatchRules& match) {
  setting.allow_keys({"presets", "selectors", "images", "accelerators", "auto", "all"});
  if (const auto presets = setting.find("presets")) {
    const auto known = known_preset_names();
    match.presets.clear();
    for (const auto& name : presets->items()) match.presets.push_back(known[name.one_of(known)]);
  }
  if (const auto selectors = setting.find("selectors")) {
    match.selectors.clear();
    for (const auto& item : selectors->items()) match.selectors.push_back(read_selector(item));
  }
  if (const auto accelerators = setting.find("accelerators"))
    match.accelerators = accelerators->boolean();
  if (const auto images = setting.find("images")) match.images = read_image_globs(*images);
  if (const auto automatic = setting.find("auto")) match.automatic = automatic->boolean();
  if (const auto all = setting.find("all")) match.all = all->boolean();
}

/// The keys that the top level and an entry of `namespaces` have in common.
void override_rules(const Setting& setting, Rules& rules) {
  if (const auto mode = setting.find("mode")) {
    rules.mode = mode->one_of({"apply", "report"}) == 0 ? Mode::kApply : Mode::kReport;
  }
  if (const auto existing = setting.find("existing")) {
    rules.existing = existing->one_of({"cap", "keep"}) == 0 ? Existing::kCap : Existing::kKeep;
  }
  if (const auto size = setting.find("size")) override_size(*size, rules.size);
  if (const auto match = setting.find("match")) override_match(*match, rules.match);
}

std::vector<std::string> read_resource_globs(const Setting& setting) {
  constexpr std::string_view kExpected =
      "a resource such as nvidia.com/gpu, with * and ? as wildcards";
  for (const auto& item : setting.items()) {
    if (item.string().find_first_of("/*?") == std::string::npos) item.fail_expecting(kExpected);
  }
  return read_names(setting, "ABCDEFGHIJKLMNOPQRSTUVWXYZ._/*?", kExpected);
}

NamespaceRules read_namespace(const Setting& setting, const Rules& defaults) {
  setting.allow_keys({"names", "mode", "size", "existing", "match"});
  const Setting names = setting.require("names");
  NamespaceRules entry{
      .names = read_names(names, "*?", "a namespace's name, with * and ? as wildcards"),
      .rules = defaults};
  if (entry.names.empty()) names.fail("is empty, so the entry would never apply");
  override_rules(setting, entry.rules);
  return entry;
}

Policy read_policy(const Setting& root) {
  root.allow_keys({"mode", "size", "existing", "match", "helperContainers", "acceleratorResources",
                   "namespaces"});
  Policy policy;
  override_rules(root, policy.defaults);
  if (const auto helpers = root.find("helperContainers")) {
    policy.defaults.helper_containers =
        read_names(*helpers, "*?", "a container's name, with * and ? as wildcards");
  }
  if (const auto resources = root.find("acceleratorResources")) {
    policy.defaults.accelerator_resources = read_resource_globs(*resources);
  }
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
