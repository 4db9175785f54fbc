#pragma once

#include "tools/manifests/manifests.h"
#include "tools/manifests/pod_templates.h"
#include "tools/manifests/template_reader.h"

/// What is true of a template that the decision for one pod cannot tell.
namespace shm_injector::remarks {

/// Our keys, or a pod's own fields, where they have no effect.
void on_misplaced_fields(const PodTemplate& pods, const Workload& workload, WorkloadReport& report);

/// An author's size that is far below ours.
void on_small_size(const Workload& workload, const Rules& rules, WorkloadReport& report);

/// A workload that is not ML by `rules`, but would be at the level auto. `takes_flag` says
/// whether --auto has a say in this run.
void on_level(const Workload& workload, const Rules& rules, bool takes_flag,
              WorkloadReport& report);

/// Names a memory volume at /dev/shm in an object that has no pod spec, as a WorkspaceKind does.
void on_volumes_without_spec(const PodTemplate& pods, WorkloadReport& report);

/// A size below what the main container's arguments put into /dev/shm. `cluster` may be null.
void on_stated_need(const TemplateReading& reading, const Rules& rules, DryRunner* cluster,
                    JsonParser& parser, WorkloadReport& report);

}  // namespace shm_injector::remarks
