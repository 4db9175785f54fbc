#pragma once

#include "tools/logs/known_messages.h"
#include "tools/logs/marked_line.h"

namespace shm_injector::doctor {

/// The known message that one line matches, without regard to the lines around it.
struct MessageMatch {
  /// The clearest message in the line, or else one that later lines may complete, or else null.
  const KnownMessage* message = nullptr;
  PhraseHit hit;
  /// The system error beside the message, if the message's meaning depends on one.
  const SystemError* error = nullptr;
  /// Whether the line looks like a failure, even if it gives no symptom.
  bool is_doubtful = false;
};

MessageMatch match_message(const MarkedLine& line);

/// The system error in a line that continues a message. Null if the error is about some other file.
const SystemError* system_error_in(const MarkedLine& line);

}  // namespace shm_injector::doctor
