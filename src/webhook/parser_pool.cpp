#include "webhook/parser_pool.h"

namespace shm_injector {

ParserPool::ParserPool() {
  for (auto& parser : parsers_) free_.push_back(&parser);
}

JsonParser* ParserPool::acquire() {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [this] { return !free_.empty(); });
  JsonParser* parser = free_.back();
  free_.pop_back();
  return parser;
}

void ParserPool::release(JsonParser* parser) {
  {
    const std::scoped_lock lock(mutex_);
    free_.push_back(parser);
  }
  released_.notify_one();
}

}  // namespace shm_injector
