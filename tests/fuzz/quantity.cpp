#include "shm_injector/quantity.h"

#include "fuzz/invariant.h"

using namespace shm_injector;
using fuzz::holds;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  if (const auto bytes = parse_quantity(text)) {
    holds(parse_quantity(format_quantity(*bytes)) == bytes);
    holds(parse_quantity(describe_size(*bytes)).has_value());
    holds(*bytes >= 0 || text.starts_with('-'));
  }
  if (const auto percent = Percent::parse(text)) {
    const auto written = percent->text();
    holds(Percent::parse(written.substr(0, written.size() - 1)) == percent);
    holds(percent->of(INT64_MAX) >= 0 && percent->of(kGi) <= kGi);
  }
  return 0;
}
