#include "tools/logs/shown_sizes.h"

#include <algorithm>
#include <string>
#include <utility>

#include "formats/df.h"
#include "shm_injector/text.h"
#include "tools/logs/known_messages.h"
#include "tools/logs/symptoms.h"

namespace shm_injector::doctor {
namespace {

/// The size that a text starts with, or zero. Programs disagree on whether a GB is 10^9 or 2^30
/// bytes. This takes the larger, so that no advice falls short.
Bytes leading_size(std::string_view text, bool needs_bytes_unit) {
  constexpr Bytes kLargestCredible = 16384 * kGi;  // A larger number is an address or an overflow.
  text = text.substr(0, 32);
  std::string number(text.substr(0, text.find_first_not_of("0123456789.")));
  const auto rest = trimmed(text.substr(number.size()));
  const auto unit = lowercase({rest.begin(), std::ranges::find_if_not(rest, is_letter)});
  if (rest.substr(unit.size()).starts_with("/s")) return 0;  // A rate.
  if (number.ends_with('.')) number.pop_back();
  const auto prefix = std::string_view("kmgt").find(char_at(unit, 0));
  const bool is_multiple =
      prefix != std::string_view::npos && std::string_view("ib").contains(unit.substr(1));
  const bool names_bytes = is_multiple ? unit.ends_with('b') : unit == "b" || unit == "bytes";
  if (needs_bytes_unit && !names_bytes) return 0;
  if (is_multiple) number += {"KMGT"[prefix], 'i'};
  const Bytes size = parse_quantity(number).value_or(0);
  return size <= kLargestCredible ? size : 0;
}

Bytes size_after(const MarkedLine& line, const Phrases& words) {
  Bytes largest = 0;
  for (const PhraseHit& hit : line.hits) {
    if (hit.phrases != &words) continue;
    const auto start =
        std::min(line.run_on.find_first_not_of(" :=(\"'", hit.end), line.run_on.size());
    // A number that starts the next line is more likely to be that line's timestamp.
    if (hit.end <= line.text.size() && start > line.text.size()) continue;
    largest = std::max(largest, leading_size(std::string_view(line.run_on).substr(start), false));
  }
  return largest;
}

}  // namespace

Bytes size_in_message(const MarkedLine& line) {
  Bytes largest = size_after(line, landmark::kBeforeBytes);
  const std::string_view text = line.text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char before = char_at(text, at - 1);
    if (!is_digit(text[at]) || is_in_word(before) || before == '.' || before == '-') continue;
    // The unit must name bytes, since "13G" may count anything, as in a progress bar.
    largest = std::max(largest, leading_size(text.substr(at), true));
  }
  return largest;
}

bool ShownSizes::read(const MarkedLine& line) {
  using namespace landmark;
  // A DataLoader can fill a few GiB between one `df` and its crash, but hardly this much.
  constexpr Bytes kAmpleRoom = 16 * kGi;
  sizes_.add(LogReading{.largest_size = size_after(line, kBeforeSize)});
  if (line.find(kDfHeading) != nullptr) df_counts_inodes_ = line.text.contains("Inodes");
  const PhraseHit* mount = line.find(kShmPaths);
  if (mount == nullptr) return false;
  sizes_.add(
      LogReading{.largest_size = size_after(line, kBeforeBytes)});  // As in the output of `mount`.
  const auto text = std::string_view(line.text).substr(0, mount->end);
  const auto row = read_df(text);
  if (!row) return false;
  const bool is_nearly_full = row->percent() >= kNearlyFullPercent;
  // With no heading, bare numbers may count inodes, which are hardly ever used up.
  const bool has_units = text.contains("G ") || text.contains("M ") || text.contains("T ");
  if (df_counts_inodes_.value_or(!has_units && !is_nearly_full)) return false;
  sizes_.add(LogReading{.shm_size = row->size});
  has_room_ = row->size >= kAmpleRoom && row->used < row->size / 4;
  return is_nearly_full;
}

void ShownSizes::add_to(LogReading& reading) const {
  reading.add(sizes_);
  if (!has_room_) return;
  // If /dev/shm had room to spare, a death with no stated cause is no reason to enlarge it.
  for (Symptom symptom : std::exchange(reading.symptoms, {})) {
    if (symptom.code == found::kBusError.code || symptom.code == found::kWorkerBusError.code ||
        symptom.code == found::kPaddleBusError.code) {
      symptom.code = found::kBusErrorWithRoom.code;
      symptom.kind = found::kBusErrorWithRoom.kind;
      symptom.cause = found::kBusErrorWithRoom.cause;
    }
    if (symptom.kind == Kind::kShmOrOom) std::erase(symptom.remedies, kEnlarge);
    reading.add(symptom);
  }
}

}  // namespace shm_injector::doctor
