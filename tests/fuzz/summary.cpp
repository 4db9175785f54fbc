#include <optional>
#include <stdexcept>
#include <vector>

#include "advice/assessment.h"
#include "cluster/kubelet_summary.h"
#include "fuzz/invariant.h"
#include "shm_injector/sizing.h"

using namespace shm_injector;
using fuzz::holds;

namespace {

std::optional<std::vector<cluster::VolumeFigure>> read(std::string_view text, std::size_t block) {
  cluster::SummaryReader reader([](std::string_view /*name*/) { return true; });
  try {
    for (std::size_t at = 0; at < text.size(); at += block) reader.feed(text.substr(at, block));
    return std::move(reader).finish();
  } catch (const std::runtime_error& error) {
    holds(fuzz::is_printable(error.what()));
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  const auto figures = read(text, size);
  const auto in_pieces = read(text, 3);
  holds(figures.has_value() == in_pieces.has_value());
  if (!figures || !in_pieces) return 0;
  holds(figures->size() == in_pieces->size());
  holds(JsonParser().parse(text).has_value());
  for (const auto& figure : *figures) {
    const auto names = figure.namespace_name + figure.pod + figure.uid + figure.volume;
    holds(fuzz::is_printable(names) && names.find_first_of("\"\\/?% ") == std::string::npos);
    holds(figure.usage.percent() >= 0 && figure.usage.percent() <= 100);
    advice::ShmState state;
    state.take(figure);
    const auto advised = advice::assess(state);
    if (advised.cure != advice::Cure::kMoreShm) continue;
    const auto limit = advised.memory_limit ? advised.memory_limit : state.memory_limit;
    holds(advised.size > figure.usage.size && (!limit || advised.size <= size_ceiling(*limit)));
  }
  return 0;
}
