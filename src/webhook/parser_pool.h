#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "formats/json/json_view.h"
#include "net/http/server_limits.h"

namespace shm_injector {

/// Bounds how many bodies are in their parsed form at once, and reuses the parsers' buffers.
class ParserPool {
 public:
  ParserPool();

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
    const auto give_back = [this](JsonParser* parser) { release(parser); };
    const std::unique_ptr<JsonParser, decltype(give_back)> parser(acquire(), give_back);
    return use(*parser);
  }

 private:
  JsonParser* acquire();
  void release(JsonParser* parser);

  std::array<JsonParser, limits::kParsers> parsers_;
  std::vector<JsonParser*> free_;
  std::mutex mutex_;
  std::condition_variable released_;
  JsonParser large_parser_;
  std::mutex large_mutex_;
};

}  // namespace shm_injector
