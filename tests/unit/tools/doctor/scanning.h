#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "tools/doctor/doctor.h"
#include "tools/logs/log_scanner.h"

namespace shm_injector::doctor {

inline LogReading scan(std::string_view log, std::size_t block = 4096) {
  LogScanner scanner;
  for (std::size_t at = 0; at < log.size(); at += block) scanner.feed(log.substr(at, block));
  return std::move(scanner).finish();
}

/// Those of a log's findings, with a space between them.
inline std::string codes(std::string_view log) {
  std::string all;
  for (const auto& finding : scan(log).symptoms) {
    all.append(all.empty() ? "" : " ").append(finding.code);
  }
  return all;
}

inline nlohmann::json report_on(Evidence evidence) {
  return diagnose(std::move(evidence)).to_json();
}

inline std::string advice_of(const nlohmann::json& report) {
  std::string all;
  for (const auto& fix : report["fixes"]) {
    all += fix["text"].get<std::string>() + '\n';
    for (const auto& line : fix["lines"]) all += line.get<std::string>() + '\n';
  }
  return all;
}

inline std::string text(const nlohmann::json& value) { return value; }

inline Evidence with_pod(const std::string& json, Evidence evidence = {},
                         cluster::Snapshot around = {}, const std::string& container = "") {
  JsonParser parser;
  examine_spec(parser.parse(json).value(), container, std::move(around), evidence);
  return evidence;
}

/// `metadata` starts with a comma, if there is any.
inline std::string pod_json(const std::string& metadata, const std::string& spec,
                            const std::string& status = "") {
  return R"({"metadata": {"name": "p", "namespace": "team")" + metadata + R"(}, "spec": {)" + spec +
         R"(}, "status": {)" + status + "}}";
}

}  // namespace shm_injector::doctor
