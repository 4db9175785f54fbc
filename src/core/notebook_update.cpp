#include <algorithm>
#include <utility>

#include "core/annotate.h"
#include "core/notebook_afresh.h"
#include "core/notebook_keys.h"
#include "core/notebook_restore.h"
#include "shm_injector/decision.h"
#include "shm_injector/selection.h"
#include "shm_injector/sizing.h"

namespace shm_injector {
namespace {

bool is_stopped(const Workload& notebook) {
  return notebook.annotation(kubeflow::kStopped).has_value();
}

bool spec_rules_out_a_volume(Workload workload, const Rules& rules) {
  workload.labels.clear();
  workload.annotations.clear();
  // GPU fractions come from annotations too, and can make another container the main one.
  for (auto& container : workload.containers) container.gpu_fractions = 0;
  return find_exclusion(workload, rules).has_value();
}

/// Whether the update restarts the notebook anyway, for a reason that bears on /dev/shm.
bool changes_the_decision(const Workload& before, const Workload& after, const Container& main,
                          const Rules& rules) {
  const Container* main_before = find_main_container(before, rules);
  if (main_before == nullptr) return true;
  if (find_exclusion(after, rules) && spec_rules_out_a_volume(after, rules) &&
      !spec_rules_out_a_volume(before, rules))
    return true;
  // A label or an annotation alone can make another container the main one.
  const bool limits_changed =
      before.pod_memory_limit != after.pod_memory_limit ||
      !std::ranges::equal(before.containers, after.containers, {}, &Container::memory_limit,
                          &Container::memory_limit);
  return limits_changed && before.memory_limit_of(*main_before) != after.memory_limit_of(main);
}

void warn_of_new_annotation(const Workload& before, const Workload& after, const Container& main,
                            const Rules& rules, Decision& decision) {
  const auto annotation = after.size_request();
  if (!annotation || annotation == before.size_request()) return;
  const Sizing sizing = work_out_size(after, main, rules);
  decision.warnings.push_back(sizing.annotation_fault
                                  ? *sizing.annotation_fault + "; /dev/shm is left as it is"
                                  : waits_for_a_stop(keys::kSize));
}

Decision keep_running(const Workload& before, const Workload& after, const Container& main,
                      const Rules& rules) {
  Decision decision{.main_container = main.name};
  // Restore even if the notebook does not match the rules, since neither new rules nor an opt-out
  // may restart a notebook.
  restore(before, after, rules, decision);
  const bool is_excluded = find_exclusion(after, rules).has_value();
  if (!decision.changes.empty()) {
    decision.reason = Reason::kRestored;
    decision.sentence = "put back what the update dropped, so that the notebook keeps running";
  } else if (auto match = find_match(after, rules); match && !is_excluded) {
    decision.matched = *std::move(match);
    decision.reason = Reason::kNotebookRunning;
    decision.sentence = "a change would restart the running notebook";
  } else {
    decision = decide(after, rules);
  }
  if (is_opted_out(before) != is_opted_out(after) && is_ml(after, rules)) {
    decision.warnings.push_back(waits_for_a_stop(keys::kInject));
  }
  if (!is_excluded) warn_of_new_annotation(before, after, main, rules, decision);
  return decision;
}

void record_inheritance(const Workload& notebook, std::string_view inheritance, const Rules& rules,
                        Decision& decision) {
  if (rules.mode != Mode::kApply || !is_ml(notebook, rules)) return;
  annotate(notebook, {{std::string(keys::kPodInherits), std::string(inheritance)}},
           decision.changes);
}

}  // namespace

Decision decide_new_notebook(const Workload& notebook, const Rules& rules) {
  if (notebook.containers.empty()) return decide(notebook, rules);
  Workload created = notebook;
  created.manifest_has_applied = true;
  Decision decision = decide_afresh(created, created, "", rules);
  if (is_opted_out(created)) created.annotations.erase(std::string(keys::kApplied));
  created.annotations.insert_range(decision.changes.annotations);
  record_inheritance(notebook, inheritance_of(created), rules, decision);
  return decision;
}

Decision decide_notebook_update(const Workload& before, const Workload& after, const Rules& rules) {
  const Container* main = find_main_container(after, rules);
  if (main == nullptr) return decide(after, rules);
  // If we did not see the notebook's creation, the best guess is that its keys have not changed
  // since.
  const auto inheritance = before.annotation(keys::kPodInherits).value_or(inheritance_of(before));
  const auto note = is_ml(after, rules) ? needed_note(after, inheritance) : "";
  const bool may_decide_afresh =
      is_stopped(before) || is_stopped(after) || changes_the_decision(before, after, *main, rules);
  Decision decision = may_decide_afresh ? decide_afresh(before, after, note, rules)
                                        : keep_running(before, after, *main, rules);
  record_inheritance(after, inheritance, rules, decision);
  return decision;
}

}  // namespace shm_injector
