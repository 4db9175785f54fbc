#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tools/doctor/diagnosis.h"
#include "tools/doctor/phrases.h"

namespace shm_injector::doctor {

/// What else in a log can explain a vague message, such as that of a dead worker.
struct OtherCauses {
  Phrases words;
  Phrases unless;              ///< Words that make such a line harmless.
  bool any_exception = false;  ///< Whether an earlier traceback with an error of its own does too.
  std::size_t lines_before = 0;
  std::size_t lines_after = 0;
  const Finding* finding = nullptr;  ///< Reported at the cause, in place of the vague message.
};

/// Where the system's error stands, for a message that it decides.
enum class ErrnoPlace : std::uint8_t {
  kNotRead,
  kSameLine,
  kNextLine,   ///< Or before it, since a console may or may not wrap the message.
  kParagraph,  ///< At the end of a long message.
  kException,  ///< In the exception that ends this traceback.
};

struct KnownMessage {
  Phrases words;
  Phrases with;                    ///< If there are any, one must be near on the same line.
  Phrases unless;                  ///< Words on the same line that make it something else.
  const Finding* alone = nullptr;  ///< What it means with no system error. Null for nothing.
  ErrnoPlace errno_place = ErrnoPlace::kNotRead;
  const Finding* no_space = nullptr;     ///< What it means with ENOSPC.
  const Finding* other_errno = nullptr;  ///< With any other. Null leaves that to the SystemError.
  const OtherCauses* other_causes = nullptr;
};

/// A line shows the first of these that it has, so the clearest come first.
const std::vector<KnownMessage>& known_messages();

/// Words that are no finding, but help to read the lines around them.
struct Landmarks {
  Phrases traceback;
  Phrases aftermath;     ///< Marks an exception that any worker's death brings on.
  Phrases before_size;   ///< A size of /dev/shm, or one asked of it, follows anywhere in a log.
  Phrases before_bytes;  ///< The same, but only in a known message or beside /dev/shm.
  Phrases mount_point;
  Phrases df_heading;
  Phrases df_in_kibibytes;
  Phrases df_of_inodes;
};

const Landmarks& landmarks();

}  // namespace shm_injector::doctor
