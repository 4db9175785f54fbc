#include "core/annotate.h"

#include <utility>

namespace shm_injector {

void annotate(const Workload& workload, std::string_view applied,
              std::optional<std::string_view> reason, Changes& changes) {
  constexpr std::size_t kMaxAnnotationBytes = std::size_t{256} * 1024;
  StringMap annotations;
  std::size_t total = workload.annotation_bytes;
  const auto set = [&](std::string_view key, std::string_view value) {
    const auto present = workload.annotation(key);
    if (present == value) return;
    annotations.emplace(key, value);
    total += key.size() + value.size();
    if (present) total -= key.size() + present->size();
  };
  set(keys::kApplied, applied);
  if (reason) set(keys::kReason, *reason);
  if (total <= kMaxAnnotationBytes) changes.annotations = std::move(annotations);
}

}  // namespace shm_injector
