#include "support/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <format>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/file_access.h"
#include "support/input.h"

namespace shm_injector {

StagedFile::StagedFile(const std::string& path)
    : failure_("cannot replace " + printable_path(path)) {
  struct stat original{};
  require(stat(path.c_str(), &original) == 0);
  if (!S_ISREG(original.st_mode)) throw std::runtime_error(failure_ + ": it is not a regular file");
  target_ = std::filesystem::canonical(path);
}

// This constructor delegates to another, so the destructor cleans up if it throws.
StagedFile::StagedFile(const std::string& path, std::string_view contents) : StagedFile(path) {
  constexpr mode_t kPrivate = S_IRUSR | S_IWUSR;
  if (access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY, kPrivate));
  }
  if (file_.get() < 0) {  // O_TMPFILE is not available everywhere, for example on NFS.
    const std::string name = unused_name();
    file_ = Descriptor(open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY, kPrivate));
    require(file_.get() >= 0);
    name_ = name;
  }
  require(file_.write_all(contents));
  try {
    copy_access(target_, file_.get());
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::format("{}: {}", failure_, error.what()));
  }
  require(fsync(file_.get()) == 0);
  // A file with no name must stay open, and there may be more files than descriptors.
  if (file_.get() > getdtablesize() / 2) give_name();
}

StagedFile::StagedFile(StagedFile&& other) noexcept
    : failure_(std::move(other.failure_)),
      target_(std::move(other.target_)),
      file_(std::move(other.file_)),
      name_(std::exchange(other.name_, {})) {}

StagedFile::~StagedFile() {
  if (!name_.empty()) unlink(name_.c_str());
}

void StagedFile::commit() {
  give_name();
  require(std::rename(name_.c_str(), target_.c_str()) == 0);
  name_.clear();
}

std::string StagedFile::unused_name() const {
  std::random_device random;
  return target_.parent_path() / std::format(".shm-injector-{:08x}{:08x}", random(), random());
}

void StagedFile::give_name() {
  if (name_.empty()) {
    const std::string name = unused_name();
    const std::string nameless = std::format("/proc/self/fd/{}", file_.get());
    require(linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    name_ = name;
  }
  file_ = Descriptor();
}

void StagedFile::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), failure_);
}

}  // namespace shm_injector
