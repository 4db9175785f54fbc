#include "shm_injector/applied.h"

#include <algorithm>
#include <array>
#include <utility>

#include "shm_injector/keys.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

// In the order of Applied::Verb.
constexpr std::array<std::string_view, 3> kVerbs = {"added", "capped", "resized"};

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const auto word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

std::optional<Applied> Applied::parse(std::string_view text) {
  const auto* verb = std::ranges::find(kVerbs, lowercase(take_word(text)));
  const auto volume = take_word(text);
  const auto size = parse_quantity(take_word(text));
  if (verb == kVerbs.end() || !size) return std::nullopt;
  return Applied{
      .verb = static_cast<Verb>(verb - kVerbs.begin()), .volume = lowercase(volume), .size = *size};
}

std::optional<Applied> Applied::of(const Workload& workload) {
  return workload.annotation(keys::kApplied).and_then(parse);
}

std::string Applied::text() const {
  return std::string(kVerbs.at(std::to_underlying(verb))) + ' ' + printable(volume) + ' ' +
         format_quantity(size);
}

const Volume* Applied::find_in(const Workload& workload) const {
  const Volume* named = workload.find_volume(volume);
  return named != nullptr && describes(*named) ? named : nullptr;
}

bool Applied::describes(const Volume& candidate) const {
  return candidate.name == volume && candidate.size_limit == size;
}

}  // namespace shm_injector
