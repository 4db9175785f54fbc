#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <utility>

#include "formats/json/json_view.h"
#include "net/http/server_limits.h"

namespace shm_injector {

/// Bounds how many bodies are in their parsed form at once, and reuses the parsers' buffers.
class ParserPool {
 public:
  /// Returns `use(JsonParser&)`, once a parser for a body of this size is free.
  auto with_parser(std::size_t body_size, auto use) {
    if (body_size > limits::kParsedAlone) {
      const std::scoped_lock only_one(large_mutex_);
      auto result = use(large_parser_);
      // Getting new memory costs more than the parsing does, so only the rare huge buffers are
      // freed.
      if (body_size > limits::kMiB) large_parser_ = JsonParser();
      return result;
    }
    const auto [parser, lock] = acquire();
    return use(*parser);
  }

 private:
  /// Aligned, so that two cores do not write to one cache line.
  struct alignas(64) LockableParser {
    std::mutex mutex;
    JsonParser parser;
  };

  std::pair<JsonParser*, std::unique_lock<std::mutex>> acquire();

  std::array<LockableParser, limits::kParsers> slots_;
  JsonParser large_parser_;
  std::mutex large_mutex_;
};

}  // namespace shm_injector
