#pragma once

#include "tools/audit/audit.h"
#include "unit/cluster/listings.h"

namespace shm_injector::audit {

using namespace testing;

inline nlohmann::json audit_of(std::string_view listing, Level level = Level::kTrue) {
  return judge(read(listing), {}, {}, level).to_json();
}

inline nlohmann::json first_finding(std::string_view listing, Level level = Level::kTrue) {
  return audit_of(listing, level).at("findings").at(0);
}

inline std::string text(const nlohmann::json& value) { return value; }

}  // namespace shm_injector::audit
