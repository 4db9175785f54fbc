#include "core/warnings.h"

#include <algorithm>
#include <format>

#include "shm_injector/text.h"

namespace shm_injector::warnings {

void about_size(const Workload& workload, const Container& main, const Volume& volume,
                const Rules& rules, std::vector<std::string>& warnings) {
  const Bytes size = volume.size_limit.value_or(0);
  const auto limit = workload.memory_limit_of(main);
  // The platform chose this size. The author could not act on a warning, and would get one for
  // every pod.
  if (is_safe_at_limit(workload, main, volume)) return;
  if (reaches_limit(size, limit) && needs_ceiling(workload, main, volume, rules)) {
    warnings.push_back(std::format(
        "/dev/shm ({}) is not under {}, so filling it can stop restarts; use {} or less",
        describe_size(size), describe_limit(workload, main),
        format_quantity(size_ceiling(*limit))));
  }
  if (!is_page_aligned(size)) {
    warnings.push_back(
        std::format("/dev/shm ({}) is not page-aligned, so filling it gets the pod evicted; use {}",
                    describe_size(size), format_quantity(std::max(whole_mebibytes(size), kMi))));
  }
}

void about_applying_again(const Workload& workload, const Volume& volume, Bytes new_size,
                          std::vector<std::string>& warnings) {
  if (workload.kind != WorkloadKind::kPod || !workload.made_by_apply || !volume.size_limit) return;
  warnings.push_back(std::format(
      "this Pod cannot be applied again until its manifest says sizeLimit: {}, or gives none",
      format_quantity(new_size)));
}

void about_read_only_mounts(const Workload& workload, std::vector<std::string>& warnings) {
  const auto found = std::ranges::find_if(workload.containers, [](const Container& container) {
    const Mount* mount = container.shm_mount();
    return mount != nullptr && mount->read_only;
  });
  if (found == workload.containers.end()) return;
  warnings.push_back(
      std::format("/dev/shm is read-only in container {}, which cannot use shared memory",
                  in_quotes(found->name)));
}

void about_unusable_annotation(const Sizing& sizing, Decision& decision) {
  if (!sizing.annotation_fault) return;
  const auto instead = decision.size
                           ? std::format("using {} instead", describe_size(*decision.size))
                           : "/dev/shm is left as it is";
  decision.warnings.push_back(std::format("{}; {}", *sizing.annotation_fault, instead));
}

}  // namespace shm_injector::warnings
