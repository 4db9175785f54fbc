#include "cli/printer.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <iostream>
#include <map>
#include <ranges>
#include <utility>

#include "cluster/kubectl.h"
#include "shm_injector/text.h"

namespace shm_injector::cli {
namespace {

using report::Finding;
using report::Result;

const std::string kIndent(13, ' ');

bool wants_colour() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

/// The width of the text in columns of a terminal, where a Chinese character takes two and an
/// accent none. The standard library knows widths, but shows them only through padding.
std::size_t width_of(std::string_view text) {
  constexpr std::size_t kWidestField = 65535;  // The most that the library allows.
  const std::size_t field = std::min(text.size(), kWidestField);
  return field - (std::formatted_size("{:{}}", text, field) - text.size());
}

class Printer {
 public:
  explicit Printer(std::ostream& out)
      : out_(out), has_colour_(&out == &std::cout && wants_colour()) {}

  void print(const report::Report& report) {
    print_table(report);
    print_findings(report.findings);
    if (!report.closing.empty())
      start_block() << paint(report.closing.front(), report.result()) << '\n';
    for (const auto& text : report.closing | std::views::drop(1)) print_paragraph("", text);
  }

 private:
  [[nodiscard]] std::string paint(std::string text, Result result) const {
    if (!has_colour_ || result == Result::kSkipped) return text;
    const int colour = result == Result::kPassed ? 32 : result == Result::kFailed ? 31 : 33;
    return std::format("\x1b[{}m{}\x1b[0m", colour, text);
  }

  /// A blank line separates the table, the paragraphs and the closing words.
  std::ostream& start_block() { return out_ << (std::exchange(has_begun_, true) ? "\n" : ""); }

  /// Aligned columns, as kubectl prints them.
  void print_table(const report::Report& report) {
    constexpr std::size_t kGap = 3;
    const Finding heading{.result = Result::kSkipped, .row = report.columns};
    std::vector rows = {&heading};
    for (const Finding& finding : report.findings) {
      if (!finding.row.empty()) rows.push_back(&finding);
    }
    if (rows.size() == 1) return;
    std::vector<std::size_t> widths(report.columns.size());
    for (const Finding* each : rows) {
      for (auto [width, cell] : std::views::zip(widths, each->row))
        width = std::max(width, width_of(cell));
    }
    start_block();
    for (const Finding* each : rows) {
      std::string line;
      for (const auto [width, cell] : std::views::zip(widths, each->row)) {
        line += line.empty() && each->result > Result::kSkipped ? paint(cell, each->result) : cell;
        line.append(width - width_of(cell) + kGap, ' ');
      }
      line.erase(line.find_last_not_of(' ') + 1);
      out_ << (has_colour_ && each == &heading ? std::format("\x1b[1m{}\x1b[0m", line) : line)
           << '\n';
    }
  }

  void print_paragraph(std::string_view lead, std::string_view text) {
    constexpr std::size_t kWidth = 100;
    if (text.empty()) return;
    std::string line(lead);
    for (const auto range : std::views::split(text, ' ')) {
      const std::string_view word(range);
      if (line.size() > lead.size() && line.size() + 1 + word.size() > kWidth) {
        out_ << line << '\n';
        line.assign(lead.size(), ' ');
      }
      if (line.size() > lead.size()) line += ' ';
      line += word;
    }
    out_ << line << '\n';
  }

  /// Prints each item on its own line and never wraps it, so that each can be copied.
  void print_items(std::string lead, const std::ranges::sized_range auto& items) {
    constexpr std::size_t kMostShown = 20;
    for (const auto& item : items | std::views::take(kMostShown)) {
      out_ << lead << item << '\n';
      lead.assign(lead.size(), ' ');
    }
    if (items.size() > kMostShown)
      out_ << lead << "# and " << items.size() - kMostShown << " more, which -o json lists\n";
  }

  void print_finding(const Finding& finding, const std::vector<std::string>& subjects) {
    std::string result(finding.code.empty() ? "cure" : code_of(finding.result));
    std::ranges::replace(result, '-', ' ');
    out_ << paint(std::format("{:<13}", result), finding.result) << listed_with_and(subjects)
         << '\n';
    print_paragraph(kIndent, finding.sentence);
    print_items(kIndent + "Workloads:  ",
                finding.workloads | std::views::transform([](const auto& name) {
                  return std::format("{}/{} in {}", name.owner.kind, name.owner.name,
                                     name.namespace_name);
                }));
    print_paragraph(kIndent + (finding.code.empty() ? "" : "Cure:       "), finding.cure.text);
    print_items(kIndent + "Helm value: ",
                finding.cure.values | std::views::transform([](const auto& value) {
                  return "--set-json " + shell_word(value);
                }));
    print_items(kIndent + "    ", finding.cure.lines);
    print_items(kIndent + "    ", finding.cure.commands);
  }

  /// Findings that differ only in their subject, as a job's replicas do, share a paragraph.
  void print_findings(const std::vector<Finding>& findings) {
    const auto key_of = [](const Finding& each) {
      return std::tie(each.code, each.result, each.sentence, each.workloads, each.cure.text,
                      each.cure.values, each.cure.lines, each.cure.commands);
    };
    std::map<decltype(key_of(findings.front())), std::vector<std::string>> subjects;
    for (const Finding& finding : findings) {
      if (!finding.sentence.empty() || !finding.cure.text.empty())
        subjects[key_of(finding)].push_back(finding.subject);
    }
    if (!subjects.empty()) start_block();
    for (const Finding& finding : findings) {
      if (const auto group = subjects.extract(key_of(finding)))
        print_finding(finding, group.mapped());
    }
  }

  std::ostream& out_;
  bool has_colour_;
  bool has_begun_ = false;
};

}  // namespace

void print_text(const report::Report& report, std::ostream& out) {
  for (const auto& remark : report.remarks) std::cerr << remark << '\n';
  Printer(out).print(report);
  for (const auto& caveat : report.caveats) std::cerr << caveat << '\n';
}

ExitCode print_report(const report::Report& report, std::string_view format) {
  if (format == "json") {
    // A file's name need not be UTF-8.
    std::cout << report.to_json().dump(2, ' ', true, report::Json::error_handler_t::replace)
              << '\n';
  } else {
    print_text(report, std::cout);
  }
  return exit_code_of(report);
}

ExitCode exit_code_of(const report::Report& report) {
  if (report.result() == Result::kFailed) return ExitCode::kFound;
  return report.result() == Result::kNotChecked ? ExitCode::kCouldNotTell : ExitCode::kFine;
}

}  // namespace shm_injector::cli
