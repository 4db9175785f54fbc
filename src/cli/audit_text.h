#pragma once

#include "tools/audit/audit_report.h"

namespace shm_injector::cli {

/// Prints a table of the findings, the fix for each and a summary to standard output. What the
/// audit was judged by, and could not see, goes to standard error.
void print_audit_report(const audit::Report& report);

}  // namespace shm_injector::cli
