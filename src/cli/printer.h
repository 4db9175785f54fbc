#pragma once

#include <ostream>
#include <string_view>

#include "cli/commands.h"
#include "tools/report/report.h"

namespace shm_injector::cli {

/// A table and paragraphs, in colour if `out` is standard output on a terminal.
void print_text(const report::Report& report, std::ostream& out);

/// Prints the report to standard output, as JSON if `format` is "json", and gives the exit code.
[[nodiscard]] ExitCode print_report(const report::Report& report, std::string_view format);

[[nodiscard]] ExitCode exit_code_of(const report::Report& report);

}  // namespace shm_injector::cli
