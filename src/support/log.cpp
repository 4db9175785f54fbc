#include "support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "shm_injector/text.h"
#include "support/background_sink.h"

namespace shm_injector::log {
namespace {

constexpr std::size_t kMaxValueBytes = 1024;

struct Output {
  Output() { use(Format::kText); }

  void use(Format wanted) {
    format = wanted;
    logger.set_pattern(format == Format::kJson
                           ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})"
                           : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                       spdlog::pattern_time_type::utc);
  }

  void write_to(spdlog::sink_ptr sink) {
    logger.sinks() = {std::move(sink)};
    use(format);
  }

  Format format = Format::kText;
  spdlog::sink_ptr direct = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  spdlog::logger logger{"", direct};
};

Output& output() {
  static Output instance;
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels.at(std::to_underlying(level));
}

std::string text_line(std::string_view message, Fields fields) {
  const auto is_bare = [](char c) { return c > ' ' && c <= '~' && c != '"' && c != '='; };
  std::string line;
  line.reserve(256);
  line += message;
  for (const auto& [key, value] : fields) {
    if (value.empty()) continue;
    line.append(" ").append(key).append("=");
    if (value.size() <= kMaxValueBytes && std::ranges::all_of(value, is_bare)) {
      line += value;
    } else {
      line += in_quotes(value, kMaxValueBytes);
    }
  }
  return line;
}

/// The fields of a JSON object, without braces. The log pattern adds the braces, the time and the
/// level.
std::string json_fields(std::string_view message, Fields fields) {
  nlohmann::ordered_json object;
  object["message"] = message;
  for (const auto& [key, value] : fields) {
    if (!value.empty()) object[key] = value.substr(0, kMaxValueBytes);
  }
  const auto text =
      object.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  return text.substr(1, text.size() - 2);
}

void append(Level level, std::string_view message, Fields fields) {
  Output& out = output();
  if (!out.logger.should_log(to_spdlog(level))) return;
  const auto line =
      out.format == Format::kJson ? json_fields(message, fields) : text_line(message, fields);
  out.logger.log(to_spdlog(level), spdlog::string_view_t(line));
}

void write(Level level, std::string_view message, Fields fields) {
  append(level, message, fields);
  output().logger.flush();
}

void report_dropped(std::size_t lines) {
  warn("dropped log lines, as standard error was not being read",
       {{"lines", std::to_string(lines)}});
}

}  // namespace

void configure(Format format, Level level) {
  output().use(format);
  output().logger.set_level(to_spdlog(level));
}

void debug(std::string_view message, Fields fields) { write(Level::kDebug, message, fields); }
void info(std::string_view message, Fields fields) { write(Level::kInfo, message, fields); }
void warn(std::string_view message, Fields fields) { write(Level::kWarn, message, fields); }
void error(std::string_view message, Fields fields) { write(Level::kError, message, fields); }
void routine(std::string_view message, Fields fields) { append(Level::kInfo, message, fields); }

InBackground::InBackground() : sink_(std::make_shared<BackgroundSink>(report_dropped)) {
  output().write_to(sink_);
}

InBackground::~InBackground() {
  sink_->finish();
  output().write_to(output().direct);
}

bool Throttle::permits() {
  const auto now = std::chrono::steady_clock::now();
  auto next = next_.load();
  return now >= next && next_.compare_exchange_strong(next, now + interval_);
}

}  // namespace shm_injector::log
