#include "support/staged_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <tuple>

namespace shm_injector {
namespace {

[[noreturn]] void fail(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot replace " + path);
}

/// Zero, or the error number.
int fill(int descriptor, std::string_view contents, const struct stat& original) {
  while (!contents.empty()) {
    const auto written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) contents.remove_prefix(static_cast<std::size_t>(written));
  }
  // Only root can give a file away, but any member can keep its group.
  if (fchown(descriptor, original.st_uid, original.st_gid) != 0) {
    std::ignore = fchown(descriptor, geteuid(), original.st_gid);
  }
  constexpr mode_t kPermissions = 07777;
  return fchmod(descriptor, original.st_mode & kPermissions) == 0 && fsync(descriptor) == 0 ? 0
                                                                                            : errno;
}

}  // namespace

StagedFile::StagedFile(const std::string& path, std::string_view contents) {
  struct stat original{};
  if (stat(path.c_str(), &original) != 0) fail(path, errno);
  if (!S_ISREG(original.st_mode)) {
    throw std::runtime_error("cannot replace " + path + ": it is not a regular file");
  }
  target_ = std::filesystem::canonical(path);
  staged_ = target_.parent_path() / ".shm-injector-XXXXXX";
  const int descriptor = mkstemp(staged_.data());
  if (descriptor < 0) fail(path, errno);
  int error = fill(descriptor, contents, original);
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error != 0) {
    unlink(staged_.c_str());
    fail(path, error);
  }
}

StagedFile::~StagedFile() {
  if (!staged_.empty()) unlink(staged_.c_str());
}

void StagedFile::commit() {
  if (std::rename(staged_.c_str(), target_.c_str()) != 0) fail(target_, errno);
  staged_.clear();
}

}  // namespace shm_injector
