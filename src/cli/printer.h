#pragma once

#include <string_view>

#include "cli/commands.h"
#include "tools/report/report.h"

namespace shm_injector::cli {

/// Prints the report as JSON if `format` is "json", and otherwise as a table and paragraphs.
[[nodiscard]] ExitCode print_report(const report::Report& report, std::string_view format);

}  // namespace shm_injector::cli
