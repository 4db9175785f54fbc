#include <algorithm>

#include "fuzz/invariant.h"
#include "shm_injector/applied.h"
#include "shm_injector/decision.h"
#include "shm_injector/sizing.h"

using namespace shm_injector;
using fuzz::holds;

namespace {

void check_size_annotation(std::string_view text, std::optional<Bytes> limit) {
  Workload workload{.annotations = {{std::string(keys::kSize), std::string(text)}},
                    .containers = {{.name = std::string(text), .memory_limit = limit}}};
  const Decision decision = decide(workload, Rules{});
  holds(decision.reason == Reason::kAdded);
  const Bytes size = decision.changes.volume->size;
  holds(size >= kMi && size % kMi == 0 && (!limit || size <= size_ceiling(*limit)));
  holds(fuzz::is_printable(decision.sentence));
  holds(std::ranges::all_of(decision.warnings, fuzz::is_printable));
  holds(Applied::parse(decision.changes.annotations.at(std::string(keys::kApplied)))->size == size);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  check_size_annotation(text, std::nullopt);
  check_size_annotation(text, 8 * kGi);
  check_size_annotation(text, INT64_MAX);
  if (const auto applied = Applied::parse(text)) holds(fuzz::is_printable(applied->text()));
  return 0;
}
