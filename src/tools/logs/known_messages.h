#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tools/doctor/symptom.h"
#include "tools/logs/phrases.h"

namespace shm_injector::doctor {

/// An errno, in each of its spellings.
struct SystemError {
  Phrases words;
  const Symptom* symptom = nullptr;  ///< Null if the error is harmless.
};

/// A nearby line that explains a vague message, as a segmentation fault explains a dead worker.
struct Context {
  Phrases words;
  Phrases not_with;            ///< A line with one of these explains nothing.
  bool any_exception = false;  ///< Whether an earlier traceback with an error of its own counts.
  std::size_t lines_before = 0;
  std::size_t lines_after = 0;       ///< At most ErrnoPlace::kException, the scanner's look-ahead.
  const Symptom* symptom = nullptr;  ///< Reported at that line, in place of the vague message.
};

/// How many lines after a message its system error may appear.
enum class ErrnoPlace : std::int8_t {
  kNotRead = -1,
  kSameLine = 0,
  kNextLine = 1,    ///< A console may wrap the message.
  kParagraph = 6,   ///< At the end of a long message.
  kException = 30,  ///< In the exception that ends this traceback.
};

struct KnownMessage {
  Phrases words;
  Phrases with;  ///< If not empty, one of these must be nearby on the same line.
  /// Phrases that veto the match, which then gives at most a note. A veto must overlap `words` or
  /// `with`, or come just before them.
  Phrases unless;
  /// The meaning when there is no system error, or null if the message then means nothing.
  const Symptom* alone = nullptr;
  ErrnoPlace errno_place = ErrnoPlace::kNotRead;
  /// The meaning with ENOSPC. Any other error gives the symptom of its SystemError.
  const Symptom* no_space = nullptr;
  const Context* context = nullptr;
  /// Whether it also matches in source code, which may show which call failed.
  bool counts_in_code = false;
};

/// A line gets the first of these messages that it matches, so the clearest come first.
const std::vector<KnownMessage>& known_messages();

/// If a line has several errors, the earliest in this list counts. ENOSPC is the first entry.
const std::vector<SystemError>& system_errors();

/// Every list of phrases in the messages, the errors and the landmarks.
std::vector<const Phrases*> known_phrases();

/// Words that are not symptoms, but help to interpret the lines around them.
namespace landmark {
inline const Phrases kShmPaths = "/dev/shm | /run/shm";
inline const Phrases kDfHeading = "Mounted on";
inline const Phrases kTraceback = "Traceback (most recent call last)";
/// These mark an exception that is only a consequence of a worker's death.
inline const Phrases kAftermath =
    "{EOF|ConnectionReset|ConnectionRefused|BrokenPipe|ChildFailed|Memory}Error | "
    "multiprocessing/connection.py | Pin memory thread exited | "
    "Cannot allocate memory | can only {join|test} a child process";
/// In any line, these are followed by a size of /dev/shm, or by a size that was asked of it.
inline const Phrases kBeforeSize =
    "shm-size | shm_size | Space Requested | configured object store size | "
    "/dev/shm {has only|size} | shm-injector.io/{size|applied ? ?} | "
    "medium: Memory sizeLimit | Created mmap file /dev/shm/?";
/// These are followed by such a size only in a known message, or in a line that names /dev/shm.
inline const Phrases kBeforeBytes = "size | required | requested | available | need | needed";
}  // namespace landmark

}  // namespace shm_injector::doctor
