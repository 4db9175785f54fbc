#pragma once

#include "tools/manifests/manifests.h"
#include "tools/manifests/pod_templates.h"
#include "tools/manifests/template_reader.h"

/// Notes and warnings about a template that the decision for one pod does not give.
namespace shm_injector::remarks {

/// Warns of our keys, or a pod's own fields, in places where they have no effect.
void on_misplaced_fields(const PodTemplate& pods, const Workload& workload, WorkloadReport& report);

/// Notes an author's size that is far below the one that the webhook would give.
void on_small_size(const Workload& workload, const Rules& rules, WorkloadReport& report);

/// Notes a workload that is not ML by `rules`, but would be at the level auto. `takes_flag` says
/// whether --auto would have any effect in this run.
void on_level(const Workload& workload, const Rules& rules, bool takes_flag,
              WorkloadReport& report);

/// Names a memory volume at /dev/shm in an object that has no pod spec, as a WorkspaceKind does.
void on_volumes_without_spec(const PodTemplate& pods, WorkloadReport& report);

/// Notes a size below what the main container's arguments put into /dev/shm. `cluster` may be null.
void on_stated_need(const TemplateReading& reading, const Rules& rules, DryRunner* cluster,
                    JsonParser& parser, WorkloadReport& report);

}  // namespace shm_injector::remarks
