#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "fuzz/invariant.h"
#include "tools/doctor/doctor.h"
#include "tools/logs/log_scanner.h"

using namespace shm_injector;
using fuzz::holds;

namespace {

std::optional<doctor::LogReading> scan(std::string_view log, std::size_t block) {
  try {
    doctor::LogScanner scanner;
    for (std::size_t at = 0; at < log.size(); at += block) scanner.feed(log.substr(at, block));
    return std::move(scanner).finish();
  } catch (const std::runtime_error&) {
    return std::nullopt;  // It is empty or compressed.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto log = fuzz::as_text(data, size);
  const auto whole = scan(log, size);
  const auto in_pieces = scan(log, 1 + (size % 7));
  holds(whole.has_value() == in_pieces.has_value());
  if (!whole) return 0;

  const auto report = doctor::diagnose({.log = whole}).to_json();
  holds(report == doctor::diagnose({.log = in_pieces}).to_json());
  holds(report["suggestion"].is_null() || report["suggestion"]["sizeBytes"].get<Bytes>() >
                                              std::max(whole->largest_size, whole->shm_size));
  const auto lines = static_cast<std::size_t>(std::ranges::count(log, '\n')) + 1;
  for (const auto& symptom : whole->symptoms) {
    holds(fuzz::is_printable(symptom.excerpt));
    holds(symptom.line >= 1 && symptom.line <= lines && symptom.count >= 1);
  }
  return 0;
}
