// Runs the YAML files of tests/cases, whose fields CONTRIBUTING.md explains.

#include <algorithm>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <sstream>

#include "formats/config/config.h"
#include "formats/config/keys.h"
#include "formats/yaml/yaml_reader.h"
#include "unit/objects.h"

namespace shm_injector::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Puts the row's values in place of each key or value that is written as $name.
json filled(const json& value, const json& row) {
  if (value.is_string()) {
    const std::string text = value;
    return text.starts_with('$') && row.contains(text.substr(1)) ? row[text.substr(1)] : value;
  }
  if (!value.is_structured()) return value;
  json result(value.type());
  for (const auto& [key, item] : value.items()) {
    json& place =
        value.is_array() ? result.emplace_back() : result[filled(key, row).get<std::string>()];
    place = filled(item, row);
  }
  return result;
}

/// One for each row. The field "place" has its file and line.
std::vector<json> read_cases() {
  std::vector<json> cases;
  for (const auto& entry : std::filesystem::directory_iterator(PROJECT_ROOT "/tests/cases")) {
    const auto path = "tests/cases/" + entry.path().filename().string();
    const auto file =
        yaml::read_file((std::stringstream() << std::ifstream(entry.path()).rdbuf()).str());
    if (!file) FAIL(path << ": " << file.error().text());
    if (file->documents.size() != 1 || file->documents[0].items.empty()) {
      FAIL(path << " must be one list of cases");
    }
    for (const yaml::Node& node : file->documents[0].items) {
      json written = json::parse(yaml::to_json(node));
      const json rows = written.value("rows", json::array({json::object()}));
      written.erase("rows");
      for (const json& row : rows) {
        cases.push_back(filled(written, row));
        cases.back()["place"] =
            std::format("{}:{} {}", path, node.line, row.empty() ? "" : row.dump());
      }
    }
  }
  return cases;
}

const std::vector<json>& all_cases() {
  static const auto cases = read_cases();
  return cases;
}

Rules rules_of(const json& test) {
  const auto policy = parse_config(test.value("config", json::object()).dump());
  if (!policy) FAIL("config: " << policy.error());
  const auto* level = std::ranges::find(kLevels, test.value("level", "all"), level_name);
  if (level == kLevels.end()) FAIL("level must be \"true\", auto or all");
  return at_level(policy->defaults, *level);
}

json size_of(const Volume* volume) {
  return volume != nullptr && volume->size_limit ? json(format_quantity(*volume->size_limit))
                                                 : json();
}

/// The fields of `gets` that are compared as a whole.
json observe(const Result& result) {
  const Workload patched = result.object.read();
  const std::string& matched = result.decision.matched;
  json seen = {{"reason", result.reason()},
               {"main", result.decision.main_container},
               {"matched", matched},
               {"preset", matched.starts_with("preset:") ? json(matched.substr(7)) : json()},
               {"size", nullptr},
               {"mounts", json::object()},
               {"volumes", json::object()},
               {"joblib", json::object()}};
  for (const Volume& volume : patched.volumes) seen["volumes"][volume.name] = size_of(&volume);
  for (const Container& each : patched.containers) {
    if (const Mount* mount = each.shm_mount()) seen["mounts"][each.name] = mount->volume;
    if (each.name == result.decision.main_container)
      seen["size"] = size_of(patched.memory_volume_of(each));
    if (const auto folder = each.env.find("JOBLIB_TEMP_FOLDER"); folder != each.env.end()) {
      seen["joblib"][each.name] = folder->second;
    }
  }
  return seen;
}

void check_gets(const json& gets, const Object& before, const Result& result) {
  const json seen = observe(result);
  for (const auto& [field, expected] : gets.items()) {
    CAPTURE(field);
    if (field == "size" && expected == "unchanged") {
      CHECK(json::diff(before.document, result.object.document).dump() == "[]");
    } else if (field == "sentence") {
      CHECK_THAT(result.decision.sentence, ContainsSubstring(expected));
    } else if (field == "warnings") {
      for (const json& words : expected) CHECK_THAT(result.warnings(), ContainsSubstring(words));
    } else if (field == "annotations") {
      json document = result.object.document;
      for (const auto& [key, value] : expected.items()) {
        CHECK(document["metadata"]["annotations"][key].dump() == value.dump());
      }
    } else if (seen.contains(field)) {
      CHECK(seen[field].dump() == expected.dump());
    } else {
      FAIL_CHECK("gets has no such field");
    }
  }
  if (gets.value("warnings", json()).empty()) CHECK(result.warnings().empty());
}

void check_case(const json& test) {
  const Names fields = {"name", "level",         "config",  "pod",
                        "gets", "policyMayMiss", "invalid", "place"};
  for (const auto& [field, value] : test.items()) {
    if (!std::ranges::contains(fields, field)) FAIL("a case has no field " << field);
  }
  if (test.value("gets", json()).empty()) FAIL("a case must say what its pod gets");
  const Rules rules = rules_of(test);
  const Object before{.document = test.at("pod")};
  const Result result = create(before, rules);
  INFO("The decision was " << result.reason() << ": " << result.decision.sentence);
  INFO("Its warnings were: " << result.warnings());
  check_gets(test["gets"], before, result);
  CHECK_FALSE(result.decision.sentence.empty());
  INFO("A second pass must change nothing.");
  CHECK(create(result.object, rules).decision.changes.empty());
}

TEST_CASE("each pod of tests/cases gets what its case says") {
  for (const json& test : all_cases()) {
    INFO(test.value("place", ""));
    INFO(test.value("name", ""));
    check_case(test);
  }
}

TEST_CASE("every platform has a case") {
  for (const auto& preset : known_preset_names()) {
    CAPTURE(preset);
    CHECK(std::ranges::any_of(all_cases(), [&](const json& test) {
      return test.value("/gets/preset"_json_pointer, "") == preset;
    }));
  }
}

TEST_CASE("every setting has a case") {
  for (const auto& key : kConfigKeys) {
    if (key.name == "mode") continue;  // The decision is the same in both modes.
    CAPTURE(key.name);
    auto pointer = "/config/" + std::string(key.name);
    std::ranges::replace(pointer, '.', '/');
    CHECK(std::ranges::any_of(
        all_cases(), [&](const json& test) { return test.contains(json::json_pointer(pointer)); }));
  }
}

}  // namespace
}  // namespace shm_injector::testing
