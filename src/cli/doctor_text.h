#pragma once

#include "tools/doctor/doctor_report.h"

namespace shm_injector::cli {

/// Prints what was seen, the findings, the verdict and the fixes to standard output.
void print_doctor_report(const doctor::Report& report);

}  // namespace shm_injector::cli
