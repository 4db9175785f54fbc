#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm_injector/keys.h"
#include "shm_injector/policy.h"
#include "shm_injector/reason.h"
#include "shm_injector/workload.h"

namespace shm_injector {

// In each change, `verbatim` is source text to write in place of a new value. It is set only when
// the change puts back what a running Notebook already had.

struct VolumeAddition {
  std::size_t position = 0;
  std::string name;
  Bytes size = 0;
  std::string verbatim;
};

struct SizeChange {
  std::size_t volume = 0;  ///< Index into Workload::volumes.
  Bytes size = 0;          ///< Zero takes the sizeLimit out.
  std::string verbatim;
};

struct MountAddition {
  std::size_t container = 0;  ///< Index into Workload::containers.
  std::size_t position = 0;
  std::string volume;
  std::string verbatim;
};

/// An entry for the end of a container's `env`.
struct VariableAddition {
  std::size_t container = 0;  ///< Index into Workload::containers.
  std::string name;
  std::string value;
};

/// Everything we can do to a workload.
struct Changes {
  std::optional<VolumeAddition> volume;
  std::optional<SizeChange> size;
  std::vector<MountAddition> mounts;
  StringMap annotations;
  std::vector<VariableAddition> variables;

  // Only a Notebook gets the changes below.
  /// Volumes of ours to remove, with their mounts. The indexes above apply after this removal.
  std::vector<std::string> removed_volumes;
  std::vector<std::string_view> removed_annotations;
  std::optional<VolumeAddition> note;  ///< A marker volume; see core/notebook_keys.h.

  [[nodiscard]] bool empty() const {
    return !volume && !size && mounts.empty() && annotations.empty() && variables.empty() &&
           removed_volumes.empty() && removed_annotations.empty() && !note;
  }
};

struct Decision {
  Reason reason = Reason::kNotMl;
  std::string sentence;               ///< One plain sentence, in printable ASCII.
  std::vector<std::string> warnings;  ///< For the workload's author, in printable ASCII.
  std::string main_container;         ///< Empty if the decision did not get as far as choosing one.
  std::optional<Bytes> size;          ///< The sizeLimit at /dev/shm once the changes are made.
  Changes changes;
  std::string matched;  ///< What made the workload ML, in the words of `find_match`.
};

/// How a new volume is marked. The default marks it as the webhook's own.
struct Marking {
  std::string_view volume_name = keys::kVolumeName;
  bool annotate = true;  ///< If false, the workload gets no annotation.
};

/// Gives the volume another name and no annotation, so that the webhook later treats it as the
/// author's own.
inline constexpr Marking kAuthorsMarking{.volume_name = "dshm", .annotate = false};

/// Decides for a new workload. Deciding again on the result gives no changes.
/// Report mode is the caller's concern: the decision is the same in both modes.
Decision decide(const Workload& workload, const Rules& rules, const Marking& marking = {});

/// Adds what a Pod gets together with our volume: JOBLIB_TEMP_FOLDER, the exclusion from backups
/// and the admin's annotations. `decide` does this for a Pod. For a Notebook, it shows what the
/// Notebook's Pod will get.
void add_companions(const Workload& workload, const Container& main, const Rules& rules,
                    Changes& changes);

/// Describes those additions, as in "JOBLIB_TEMP_FOLDER=/tmp and the annotation a/b". The text is
/// empty if there are none.
std::string describe_companions(const Changes& changes);

/// Judges an in-place resize of a Pod. The decision may warn, but has no changes, because the
/// volumes of a running Pod cannot be resized.
Decision decide_resize(const Workload& before, const Workload& after, const Rules& rules);

/// Changes a new Notebook's spec only if the Notebook has our label or asks for a size. For any
/// other Notebook, the change is made later, to its Pod.
Decision decide_new_notebook(const Workload& notebook, const Rules& rules);

/// Decides for an update of a Notebook, without ever causing a restart. If the notebook is stopped,
/// or restarts anyway (as for a new memory limit), the decision is made afresh. Otherwise it only
/// puts back what the update dropped.
Decision decide_notebook_update(const Workload& before, const Workload& after, const Rules& rules);

}  // namespace shm_injector
