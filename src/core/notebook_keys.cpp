#include "core/notebook_keys.h"

#include "shm_injector/applied.h"
#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr std::string_view kNoteOff = "shm-injector-off";
constexpr std::string_view kNoteOn = "shm-injector-on";

constexpr std::string_view kInheritsOptOut = "opt-out";
constexpr std::string_view kInheritsSize = "size";
constexpr std::string_view kInheritsNothing = "nothing";

}  // namespace

bool is_notebook_pod(const Workload& workload) {
  return workload.kind == WorkloadKind::kPod && workload.label(kubeflow::kNotebookName);
}

const Volume* find_note(const Workload& workload) {
  const Volume* off = workload.find_volume(kNoteOff);
  return off != nullptr ? off : workload.find_volume(kNoteOn);
}

bool is_opted_out(const Workload& workload) {
  if (const Volume* note = is_notebook_pod(workload) ? find_note(workload) : nullptr) {
    return note->name == kNoteOff;
  }
  return reads_as(workload.label(keys::kInject).value_or(""), "false") ||
         reads_as(workload.annotation(keys::kInject).value_or(""), "false");
}

std::optional<std::string_view> current_size_request(const Workload& workload) {
  const auto size = workload.size_request();
  if (!size || !is_notebook_pod(workload)) return size;
  // `applied` was copied to the Pod together with the size request. If `applied` does not match the
  // spec, the request is out of date too.
  const auto applied = Applied::of(workload);
  const bool is_stale =
      find_note(workload) != nullptr || (applied && applied->find_in(workload) == nullptr);
  return is_stale ? std::nullopt : size;
}

std::string_view inheritance_of(const Workload& notebook) {
  // A Notebook with `applied` passes on nothing misleading: we never patch one that is opted out,
  // and on its Pod we can tell when `applied` is out of date.
  if (notebook.annotation(keys::kApplied)) return kInheritsNothing;
  if (is_opted_out(notebook)) return kInheritsOptOut;
  return notebook.size_request() ? kInheritsSize : kInheritsNothing;
}

std::string_view needed_note(const Workload& notebook, std::string_view inheritance) {
  if (is_opted_out(notebook)) return inheritance == kInheritsOptOut ? "" : kNoteOff;
  const bool lost_size = inheritance == kInheritsSize && !notebook.size_request();
  return inheritance == kInheritsOptOut || lost_size ? kNoteOn : "";
}

}  // namespace shm_injector
