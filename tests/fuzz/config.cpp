#include "formats/config/config.h"

#include <algorithm>

#include "formats/yaml/yaml_reader.h"
#include "fuzz/invariant.h"

using namespace shm_injector;
using fuzz::holds;

namespace {

void check_rules(const Rules& rules) {
  const SizeRules& size = rules.size;
  holds(size.percent >= Percent(1) && size.percent <= Percent(100));
  holds(std::min({size.without_limit, size.per_accelerator, size.min.value_or(kMi),
                  size.max.value_or(kMi)}) >= kMi);
  holds(!size.min || !size.max || size.min <= size.max);
  for (const auto& preset : rules.match.presets)
    holds(std::ranges::contains(known_preset_names(), preset));
  for (const auto& selector : rules.match.selectors) holds(!selector.requirements.empty());
}

/// Helm hands the same values on in another form, which must not change the verdict.
void check_as_json(std::string_view text, bool is_valid) {
  const auto file = yaml::read_file(text);
  if (!file || file->documents.size() != 1 || file->documents[0].type != yaml::Type::kMap) return;
  const std::string json = yaml::to_json(file->documents[0]);
  holds(yaml::to_json(yaml::read_file(json).value().documents.at(0)) == json);
  holds(parse_config(json).has_value() == is_valid);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  const auto policy = parse_config(text);
  check_as_json(text, policy.has_value());
  if (!policy) {
    holds(policy.error().starts_with("line ") && fuzz::is_printable(policy.error()));
    return 0;
  }
  check_rules(policy->defaults);
  for (const auto& entry : policy->namespaces) {
    check_rules(entry.rules);
    holds(!entry.names.empty());
    holds(entry.rules.helper_containers == policy->defaults.helper_containers);
  }
  return 0;
}
