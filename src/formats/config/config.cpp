#include "formats/config/config.h"

#include <algorithm>

#include "formats/config/keys.h"
#include "formats/config/setting.h"
#include "formats/config/value_readers.h"
#include "formats/yaml/yaml_reader.h"

namespace shm_injector {
namespace {

/// The names that may follow `prefix`, which is empty or a group's name with its dot.
Setting::Names names_after(std::string_view prefix, bool in_namespace) {
  Setting::Names names;
  for (const ConfigKey& key : kConfigKeys) {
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
    const auto* key = std::ranges::find(kConfigKeys, prefix + name, &ConfigKey::name);
    if (key != kConfigKeys.end()) {
      key->read(*setting, rules);
    } else {
      setting->allow_keys(names_after(prefix + name + '.', in_namespace));
      read_keys(*setting, prefix + name + '.', in_namespace, rules);
    }
  }
}

/// Reads the top level, or an entry of `namespaces`, and returns `rules` with its settings applied.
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
  entry.names = read_namespace_globs(names);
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
