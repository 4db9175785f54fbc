#include <algorithm>
#include <format>
#include <utility>

#include "core/annotate.h"
#include "shm_injector/decision.h"
#include "shm_injector/joblib.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

std::string list_including(std::string_view list, const std::string& name) {
  if (list.empty()) return name;
  const bool is_listed = std::format(",{},", list).contains(',' + name + ',');
  return is_listed ? std::string(list) : std::format("{},{}", list, name);
}

void annotate_owner_of(const std::string& volume, const Workload& workload, const Rules& rules,
                       Changes& changes) {
  StringMap missing = rules.injected_annotations;
  std::erase_if(missing, [&](const auto& entry) { return workload.annotation(entry.first); });
  std::string key(keys::kBackupExcludes);
  const auto configured = missing.extract(key);
  auto list = list_including(
      configured ? configured.mapped() : workload.annotation(key).value_or(""), volume);
  // The backup annotation is added separately, so that it is kept even if the others do not fit.
  annotate(workload, {{std::move(key), std::move(list)}}, changes);
  if (!missing.empty()) annotate(workload, std::move(missing), changes);
}

}  // namespace

void add_companions(const Workload& workload, const Container& main, const Rules& rules,
                    Changes& changes) {
  const Volume* ours = workload.our_volume();
  joblib::add_variables(workload, main, rules, changes, ours);
  // The only mounts that we ever add are of our own volume.
  if (ours != nullptr || !changes.mounts.empty()) {
    annotate_owner_of(ours != nullptr ? ours->name : changes.mounts.front().volume, workload, rules,
                      changes);
  }
}

std::string describe_companions(const Changes& changes) {
  std::vector<std::string> words;
  for (const auto& variable : changes.variables) {
    auto word = variable.name + '=' + printable(variable.value);
    if (!std::ranges::contains(words, word)) words.push_back(std::move(word));
  }
  for (const auto& [key, value] : changes.annotations) {
    if (!key.starts_with(keys::kPrefix)) words.push_back("the annotation " + printable(key));
  }
  return listed_with_and(words);
}

}  // namespace shm_injector
