#pragma once

#include "tools/logs/known_messages.h"
#include "tools/logs/marked_line.h"

namespace shm_injector::doctor {

/// What a line says by itself.
struct Mention {
  /// The clearest message in it. Failing that, one that later lines may complete, or null.
  const KnownMessage* message = nullptr;
  Hit hit;
  const SystemError* error = nullptr;  ///< The one beside the message, if the message reads it.
  bool is_doubtful = false;  ///< Whether it looks like a failure, even if no symptom comes of it.
};

Mention mention_in(const MarkedLine& line);

/// The system's error in a line that continues a message. Null if it is about some other file.
const SystemError* system_error_in(const MarkedLine& line);

}  // namespace shm_injector::doctor
