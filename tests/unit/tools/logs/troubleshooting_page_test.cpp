#include <catch2/catch_test_macros.hpp>
#include <fstream>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "tools/logs/known_messages.h"
#include "tools/logs/message_match.h"
#include "unit/tools/doctor/scanning.h"

namespace shm_injector::doctor {
namespace {

/// A log, made of the code spans between two semicolons of a cell, and the code in its row.
struct Example {
  std::vector<std::string> spans;
  std::string code;

  [[nodiscard]] std::string joined_by(char separator) const {
    std::string log;
    for (const auto& span : spans) log += span + separator;
    return log;
  }
};

std::vector<std::string> split_at(const std::string& text, char separator) {
  return std::views::split(text, separator) | std::ranges::to<std::vector<std::string>>();
}

std::vector<std::string> code_spans(const std::string& text) {
  return split_at(text, '`') | std::views::drop(1) | std::views::stride(2) |
         std::ranges::to<std::vector>();
}

std::vector<Example> examples_on_the_page() {
  std::vector<Example> examples;
  std::ifstream page(PROJECT_ROOT "/docs/troubleshooting.md");
  std::vector<std::string> titles;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with('|')) titles.clear();
    if (!line.starts_with("| ")) continue;
    const auto cells = split_at(line, '|');
    if (titles.empty()) {
      titles = cells;
    } else if (titles[1] == " Message " || titles[1] == " Error ") {
      const auto code = code_spans(cells.at(titles[2] == " Code " ? 2 : 3));
      for (const auto& part : split_at(cells[1], ';')) {
        Example& example = examples.emplace_back(code_spans(part), code.empty() ? "" : code[0]);
        if (titles[1] == " Error ") example.spans.insert(example.spans.begin(), "shm_open failed:");
      }
    }
  }
  return examples;
}

TEST_CASE("each example on the troubleshooting page gives the code beside it") {
  const auto examples = examples_on_the_page();
  REQUIRE(examples.size() > 50);
  for (const auto& example : examples) {
    CAPTURE(example.spans);
    // The page does not say whether the parts are on one line.
    CHECK(std::set{codes(example.joined_by(' ')), codes(example.joined_by('\n'))}.contains(
        example.code));
  }
}

TEST_CASE("the troubleshooting page has an example of each message, error and code") {
  std::set<const KnownMessage*> messages;
  std::set<const SystemError*> errors;
  std::set<std::string_view> listed;
  const auto examples = examples_on_the_page();
  for (const auto& example : examples) {
    listed.insert(example.code);
    const MessageMatch match = match_message(LineMarker().mark({example.joined_by(' ')}, ""));
    messages.insert(match.message);
    errors.insert(match.error);
  }
  const auto is_listed = [&](const Symptom* symptom) {
    return symptom == nullptr || listed.contains(symptom->code);
  };
  for (const auto& message : known_messages()) {
    CAPTURE(message.words);
    CHECK(messages.contains(&message));
    CHECK((is_listed(message.alone) && is_listed(message.no_space)));
    CHECK((message.context == nullptr || is_listed(message.context->symptom)));
  }
  for (const auto& error : system_errors()) {
    CAPTURE(error.words);
    CHECK(errors.contains(&error));
  }
}

}  // namespace
}  // namespace shm_injector::doctor
