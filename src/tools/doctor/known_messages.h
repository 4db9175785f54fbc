#pragma once

#include <string_view>
#include <vector>

#include "tools/doctor/diagnosis.h"

namespace shm_injector::doctor {

/// One way to read a message.
struct Reading {
  std::string_view followed_by;  ///< Words that must come soon after. Empty always holds.
  const Finding* finding;
};

/// All words are lower case, with single spaces.
struct KnownMessage {
  std::string_view opening;
  std::vector<Reading> readings;  ///< The first that holds counts. If none does, it is not ours.
};

const std::vector<KnownMessage>& known_messages();

}  // namespace shm_injector::doctor
