#include "shm_injector/sizing.h"

#include <algorithm>
#include <format>
#include <limits>

#include "core/size_annotation.h"
#include "shm_injector/keys.h"
#include "shm_injector/selection.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr std::size_t kShownAnnotationBytes = 24;

Bytes saturating_product(Bytes size, std::int64_t count) {
  constexpr Bytes kMax = std::numeric_limits<Bytes>::max();
  return count != 0 && size > kMax / count ? kMax : size * count;
}

Sizing derive_without_limit(const Container& main, const Rules& rules) {
  const auto name = in_quotes(main.name);
  Sizing largest{.size = rules.size.fallback,
                 .sentence = std::format("the default, as container {} has no memory limit", name)};
  const auto accelerators = accelerator_count(main, rules);
  if (const Bytes size = saturating_product(rules.size.per_accelerator, accelerators);
      size > largest.size) {
    largest = {
        .size = size,
        .sentence = std::format("{} per accelerator, as container {} has {} and no memory limit",
                                describe_size(rules.size.per_accelerator), name, accelerators)};
  }
  const Bytes request = main.memory_request.value_or(0);
  if (const Bytes size = rules.size.percent.of(request); size > largest.size) {
    largest = {.size = size,
               .sentence = std::format("{} of the {} memory request of container {}",
                                       rules.size.percent.text(), describe_size(request), name)};
  }
  return largest;
}

Sizing derive(const Workload& workload, const Container& main, const Rules& rules) {
  const auto limit = workload.memory_limit_of(main);
  Sizing sizing =
      limit
          ? Sizing{.size = rules.size.percent.of(*limit),
                   .sentence = rules.size.percent.text() + " of " + describe_limit(workload, main)}
          : derive_without_limit(main, rules);
  if (rules.size.min && sizing.size < *rules.size.min) {
    sizing.size = *rules.size.min;
    sizing.sentence += ", raised to the configured minimum";
  }
  return sizing;
}

}  // namespace

Sizing work_out_size(const Workload& workload, const Container& main, const Rules& rules) {
  const auto limit = workload.memory_limit_of(main);
  const auto annotation = workload.annotation(keys::kSize);
  const auto shown = [&] {
    return std::format("{} {}", keys::kSize, in_quotes(*annotation, kShownAnnotationBytes));
  };

  Sizing sizing;
  if (!annotation) {
    sizing = derive(workload, main, rules);
  } else if (const auto requested = parse_size_annotation(*annotation, limit)) {
    sizing = {.size = *requested, .from_annotation = true, .sentence = "asked for by " + shown()};
  } else {
    sizing = derive(workload, main, rules);
    sizing.annotation_fault = std::format("{} {}", shown(), requested.error());
  }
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
    if (sizing.from_annotation) {
      sizing.warning = std::format("{0} was lowered to {1}, {2}; write {1} or less", shown(),
                                   format_quantity(sizing.size), lowered_to);
    }
  }
  return sizing;
}

Bytes size_ceiling(Bytes memory_limit) {
  return whole_mebibytes(std::max(Percent(90).of(memory_limit), memory_limit - (2 * kGi)));
}

bool is_page_aligned(Bytes size) { return size % (4 * kKi) == 0; }

std::string describe_limit(const Workload& workload, const Container& container) {
  const auto limit = workload.memory_limit_of(container);
  const auto holder =
      limit == container.memory_limit ? "container " + in_quotes(container.name) : "the pod";
  return "the " + describe_size(limit.value_or(0)) + " memory limit of " + holder;
}

}  // namespace shm_injector
