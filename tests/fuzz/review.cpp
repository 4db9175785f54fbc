#include "webhook/review.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/base64.h"
#include "fuzz/invariant.h"

using namespace shm_injector;
using fuzz::holds;
using nlohmann::json;

namespace {

/// Discarded if a key repeats: the API server never sends that, and parsers differ on its meaning.
json parse_strictly(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  bool repeated = false;
  const auto check = [&](int /*depth*/, json::parse_event_t event, json& value) {
    if (event == json::parse_event_t::object_start) keys.emplace_back();
    if (event == json::parse_event_t::object_end) keys.pop_back();
    if (event == json::parse_event_t::key) repeated |= !keys.back().insert(value).second;
    return true;
  };
  auto document = json::parse(text, check, /*allow_exceptions=*/false);
  return repeated ? json(json::value_t::discarded) : document;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static JsonParser parser;
  static const Policy policy;
  const auto body = fuzz::as_text(data, size);
  const auto answer = answer_review(std::string(body), policy, parser);
  if (!answer) {
    holds(fuzz::is_printable(answer.error()));
    return 0;
  }
  const auto response = json::parse(answer->body).at("response");
  holds(response.at("allowed") == true);
  holds(response.contains("patch") == response.contains("patchType"));
  holds(std::ranges::all_of(answer->decision.warnings, fuzz::is_printable));

  auto review = parse_strictly(body);
  if (!response.contains("patch") || review.is_discarded()) return 0;
  const auto patch = json::parse(base64_decode(response["patch"].get<std::string>()).value());
  review["request"]["object"].patch_inplace(patch);
  holds(answer_review(review.dump(), policy, parser).value().outcome == Outcome::kUnchanged);
  return 0;
}
