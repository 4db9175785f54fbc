#include "shm_injector/sizing.h"

#include <algorithm>
#include <format>
#include <limits>

#include "core/notebook_keys.h"
#include "core/size_annotation.h"
#include "shm_injector/joblib.h"
#include "shm_injector/keys.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr std::size_t kShownAnnotationBytes = 24;

/// Beside a full volume, the runtime needs a few MiB to start a container, and the kernel about
/// 1/450 of the volume for its index of pages. To measure this, a container under runc filled a
/// volume that was smaller than its limit by a given margin, and was then restarted. The node with
/// cgroup v2 was an emulated one.
///
///   Limit   Too little on v1, v2   Enough on v1, v2   The ceiling leaves
///   128Mi   2Mi, not tried         4Mi, 4Mi           33Mi
///   512Mi   2Mi, 2Mi               4Mi, 8Mi           34Mi
///   4Gi     12Mi, 8Mi              16Mi, 16Mi         48Mi
///   12Gi    24Mi, not tried        36Mi, not tried    80Mi
constexpr Bytes kRoomToStart = 32 * kMi;
constexpr Bytes kLimitPerByteOfIndex = 256;

Bytes saturating_product(Bytes size, std::int64_t count) {
  constexpr Bytes kMax = std::numeric_limits<Bytes>::max();
  return count != 0 && size > kMax / count ? kMax : size * count;
}

Sizing derive_without_limit(const Workload& workload, const Container& main, const Rules& rules) {
  const auto name = in_quotes(main.name);
  Sizing largest{.size = rules.size.without_limit,
                 .sentence = std::format("the default, as container {} has no memory limit", name)};
  const auto accelerators = accelerator_count(main, rules);
  if (const Bytes size = saturating_product(rules.size.per_accelerator, accelerators);
      size > largest.size) {
    largest = {
        .size = size,
        .sentence = std::format("{} per accelerator, as container {} has {} and no memory limit",
                                describe_size(rules.size.per_accelerator), name, accelerators)};
  }
  const Bytes request = main.memory_request.value_or(workload.pod_memory_request.value_or(0));
  if (const Bytes size = rules.size.percent.of(request); size > largest.size) {
    largest = {.size = size,
               .sentence = std::format("{} of the {} memory request of {}",
                                       rules.size.percent.text(), describe_size(request),
                                       main.memory_request ? "container " + name : "the pod")};
  }
  return largest;
}

Sizing derive(const Workload& workload, const Container& main, const Rules& rules) {
  const auto limit = workload.memory_limit_of(main);
  Sizing sizing =
      limit
          ? Sizing{.size = rules.size.percent.of(*limit),
                   .sentence = rules.size.percent.text() + " of " + describe_limit(workload, main)}
          : derive_without_limit(workload, main, rules);
  if (rules.size.min && sizing.size < *rules.size.min) {
    sizing.size = *rules.size.min;
    sizing.sentence += ", raised to the configured minimum";
  }
  return sizing;
}

}  // namespace

Sizing work_out_size(const Workload& workload, const Container& main, const Rules& rules) {
  const auto limit = workload.memory_limit_of(main);
  const auto annotation = current_size_request(workload);
  const auto asked =
      annotation.transform([&](auto text) { return parse_size_annotation(text, limit); });
  const auto our_annotation = [&] {
    return std::format("{} {}", keys::kSize, in_quotes(*annotation, kShownAnnotationBytes));
  };

  Sizing sizing;
  std::string asker;
  if (asked && *asked) {
    sizing = {.from_annotation = true, .requested = **asked};
    asker = our_annotation();
  } else if (workload.crio_size) {
    sizing = {.requested = workload.crio_size};
    asker = std::format("CRI-O's size annotation ({})", describe_size(*workload.crio_size));
  } else {
    sizing = derive(workload, main, rules);
  }
  if (sizing.requested) {
    sizing.size = *sizing.requested;
    sizing.sentence = "asked for by " + asker;
  }
  if (asked && !*asked)
    sizing.annotation_fault = std::format("{} {}", our_annotation(), asked->error());
  sizing.size = whole_mebibytes(sizing.size);

  std::string lowered_to;
  if (rules.size.max && sizing.size > whole_mebibytes(*rules.size.max)) {
    sizing.size = whole_mebibytes(*rules.size.max);
    lowered_to = "the configured maximum";
  }
  if (limit && sizing.size > size_ceiling(*limit)) {
    sizing.size = size_ceiling(*limit);
    lowered_to = "the most that is safe under " + describe_limit(workload, main);
  }
  if (!lowered_to.empty()) {
    sizing.sentence += ", lowered to " + lowered_to;
    if (sizing.requested) {
      sizing.warning = std::format("{0} was lowered to {1}, {2}; write {1} or less", asker,
                                   format_quantity(sizing.size), lowered_to);
    }
  }
  if (!sizing.requested && sizing.size > joblib::kThreshold &&
      rules.size.min <= joblib::kThreshold) {
    if (const auto cause = joblib::find_cause_to_hold(workload, main, rules)) {
      sizing.size = joblib::kSizeUnderThreshold;
      sizing.is_held = true;
      sizing.sentence += ", held at 1907Mi to keep joblib on disk, as " + *cause;
    }
  }
  return sizing;
}

Bytes size_ceiling(Bytes memory_limit) {
  const Bytes margin = kRoomToStart + (memory_limit / kLimitPerByteOfIndex);
  return whole_mebibytes(std::max<Bytes>(memory_limit - margin, 0));
}

Bytes limit_with_room_for(Bytes size) {
  // The size is clamped far above any machine, so that the sum cannot overflow.
  const Bytes mebibytes = std::min(((size - 1) / kMi) + 1, kGi * kKi) + (kRoomToStart / kMi);
  return (mebibytes + ((mebibytes - 1) / (kLimitPerByteOfIndex - 1)) + 1) * kMi;
}

const Container* find_helper_that_pays(const Workload& workload, const Container& main,
                                       const Volume& volume, const Rules& rules) {
  const auto found = std::ranges::find_if(workload.containers, [&](const Container& container) {
    return &container != &main && container.memory_limit &&
           std::ranges::contains(container.mounts, volume.name, &Mount::volume) &&
           is_helper(workload, container, rules);
  });
  return found == workload.containers.end() ? nullptr : &*found;
}

bool needs_ceiling(const Workload& workload, const Container& main, const Volume& volume,
                   const Rules& rules) {
  return workload.may_restart && find_helper_that_pays(workload, main, volume, rules) == nullptr;
}

bool is_safe_at_limit(const Workload& workload, const Container& main, const Volume& volume) {
  if (!volume.size_limit || volume.size_limit != workload.memory_limit_of(main)) return false;
  const Preset* supplier = supplier_of(workload, volume);
  return supplier != nullptr && supplier->shm.safe_at_limit;
}

bool is_page_aligned(Bytes size) { return size % (4 * kKi) == 0; }

std::string describe_limit(const Workload& workload, const Container& container) {
  const auto limit = workload.memory_limit_of(container);
  const auto holder =
      limit == container.memory_limit ? "container " + in_quotes(container.name) : "the pod";
  return "the " + describe_size(limit.value_or(0)) + " memory limit of " + holder;
}

}  // namespace shm_injector
