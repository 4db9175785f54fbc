#include "core/annotate.h"

#include <utility>

namespace shm_injector {
namespace {

constexpr std::size_t kMaxAnnotationBytes = std::size_t{256} * 1024;

}  // namespace

void annotate(const Workload& workload, StringMap wanted, Changes& changes) {
  std::erase_if(
      wanted, [&](const auto& entry) { return workload.annotation(entry.first) == entry.second; });
  wanted.insert(changes.annotations.begin(), changes.annotations.end());
  std::size_t total = workload.annotation_bytes;
  for (const auto& [key, value] : wanted) {
    total += key.size() + value.size();
    if (const auto present = workload.annotation(key)) total -= key.size() + present->size();
  }
  if (total <= kMaxAnnotationBytes) changes.annotations = std::move(wanted);
}

bool lacks_room_for_annotations(const Workload& workload) {
  constexpr std::size_t kAmpleForOurs = 1024;
  return workload.annotation_bytes + kAmpleForOurs > kMaxAnnotationBytes;
}

}  // namespace shm_injector
