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
  const Symptom* symptom = nullptr;  ///< Null if it is harmless.
};

/// A nearby line that gives a vague message its meaning, as a segmentation fault does to the
/// message of a dead worker.
struct Context {
  Phrases words;
  Phrases not_with;            ///< A line with one of these explains nothing.
  bool any_exception = false;  ///< Whether an earlier traceback with an error of its own counts.
  std::size_t lines_before = 0;
  std::size_t lines_after = 0;       ///< No more than ErrnoPlace::kException.
  const Symptom* symptom = nullptr;  ///< Reported at that line, in place of the vague message.
};

/// How many lines after a message the system's error may stand.
enum class ErrnoPlace : std::int8_t {
  kNotRead = -1,
  kSameLine = 0,
  kNextLine = 1,    ///< A console may wrap the message.
  kParagraph = 6,   ///< At the end of a long message.
  kException = 30,  ///< In the exception that ends this traceback.
};

struct KnownMessage {
  Phrases words;
  Phrases with;  ///< If there are any, one must be near on the same line.
  /// Vetoes, which leave only a note. One must overlap `words` or `with`, or stand just before.
  Phrases unless;
  const Symptom* alone = nullptr;  ///< What it means with no system error. Null for nothing.
  ErrnoPlace errno_place = ErrnoPlace::kNotRead;
  const Symptom* no_space = nullptr;  ///< What it means with ENOSPC. Other errors mean their own.
  const Context* context = nullptr;
  bool counts_in_code = false;  ///< Source code is no error, but may tell which call failed.
};

/// A line gets the first of these messages that it matches, so the clearest come first.
const std::vector<KnownMessage>& known_messages();

/// If a line has several, the first of these counts. ENOSPC is the first of all.
const std::vector<SystemError>& system_errors();

/// Every list of phrases in the messages, the errors and the landmarks.
std::vector<const Phrases*> known_phrases();

/// Words that are no symptom, but help to read the lines around them.
namespace landmark {
inline const Phrases kShmPaths = "/dev/shm | /run/shm";
inline const Phrases kDfHeading = "Mounted on";
inline const Phrases kTraceback = "Traceback (most recent call last)";
/// These mark an exception that any worker's death brings on.
inline const Phrases kAftermath =
    "{EOF|ConnectionReset|ConnectionRefused|BrokenPipe|ChildFailed|Memory}Error | "
    "multiprocessing/connection.py | Pin memory thread exited | "
    "Cannot allocate memory | can only {join|test} a child process";
/// Wherever these stand, a size of /dev/shm follows, or a size that was asked of it.
inline const Phrases kBeforeSize =
    "shm-size | shm_size | Space Requested | configured object store size | "
    "/dev/shm {has only|size} | shm-injector.io/{size|applied ? ?} | "
    "medium: Memory sizeLimit | Created mmap file /dev/shm/?";
/// Such a size follows these only in a known message, or beside /dev/shm.
inline const Phrases kBeforeBytes = "size | required | requested | available | need | needed";
}  // namespace landmark

}  // namespace shm_injector::doctor
