#include "support/file_access.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <ranges>
#include <string>
#include <system_error>
#include <vector>

#include "shm_injector/text.h"

namespace shm_injector {
namespace {

constexpr const char* kAcl = "system.posix_acl_access";

[[noreturn]] void cannot_keep(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), "cannot keep its " + what);
}

/// Makes a call such as getxattr and returns what it wrote to its buffer, or nothing if it failed.
std::optional<std::string> fetch(auto call, auto... arguments) {
  std::string buffer(XATTR_SIZE_MAX, '\0');
  const auto size = call(arguments..., buffer.data(), buffer.size());
  if (size < 0) return std::nullopt;
  return buffer.substr(0, static_cast<std::size_t>(size));
}

std::vector<std::string> attribute_names(const std::filesystem::path& path) {
  const auto list = fetch(listxattr, path.c_str());
  if (!list && errno != ENOTSUP) cannot_keep("extended attributes");
  auto names =
      list.value_or("") | std::views::split('\0') | std::ranges::to<std::vector<std::string>>();
  // The kernel's integrity signatures describe the old contents, so they must not be copied.
  std::erase_if(names, [](const std::string& name) {
    return name.empty() || name == "security.ima" || name == "security.evm";
  });
  // The ACL is copied last, since it may remove the write permission needed to set the other
  // attributes.
  std::ranges::partition(names,
                         [](const std::string& name) { return !name.starts_with("system."); });
  return names;
}

void copy_attribute(const std::filesystem::path& from, int to, const std::string& name) {
  const auto value = fetch(getxattr, from.c_str(), name.c_str());
  // An SELinux label is usually right already, and may not be ours to set.
  if (value && (value == fetch(fgetxattr, to, name.c_str()) ||
                fsetxattr(to, name.c_str(), value->data(), value->size(), 0) == 0)) {
    return;
  }
  cannot_keep(name == kAcl ? "ACL" : "extended attribute " + printable(name));
}

}  // namespace

void copy_access(const std::filesystem::path& from, int to) {
  struct stat original{};
  if (stat(from.c_str(), &original) != 0) cannot_keep("mode");
  const auto names = attribute_names(from);

  // Only root can change a file's owner, but any member of the file's group can set that group.
  const bool group_matters = std::ranges::contains(names, kAcl) ||
                             (original.st_mode & S_IRWXG) >> 3U != (original.st_mode & S_IRWXO);
  if (fchown(to, original.st_uid, original.st_gid) != 0 &&
      fchown(to, geteuid(), original.st_gid) != 0 && group_matters) {
    cannot_keep("group");
  }

  // A new file inherits its folder's default ACL, which the original need not have.
  if (fetch(fgetxattr, to, kAcl) && fremovexattr(to, kAcl) != 0) cannot_keep("ACL");
  for (const auto& name : names) copy_attribute(from, to, name);
  if (fchmod(to, original.st_mode & ALLPERMS) != 0) cannot_keep("mode");
}

}  // namespace shm_injector
