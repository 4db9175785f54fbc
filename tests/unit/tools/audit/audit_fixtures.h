#pragma once

#include "tools/audit/audit_report.h"
#include "unit/cluster/listings.h"

namespace shm_injector::audit {

using namespace testing;

inline Report audit_of(std::string_view listing) { return judge(read(listing), std::nullopt); }

}  // namespace shm_injector::audit
