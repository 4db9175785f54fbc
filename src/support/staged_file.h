#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace shm_injector {

/// New contents for a file, written beside it until `commit` swaps them in at once. Symbolic links
/// are followed, and access is kept as `copy_access` describes. Errors throw, naming the file.
///
/// Where the file system allows, the new contents have no name until `commit`, so that not even
/// SIGKILL leaves them behind.
class StagedFile {
 public:
  StagedFile(const std::string& path, std::string_view contents);
  StagedFile(StagedFile&& other) noexcept;
  StagedFile& operator=(StagedFile&&) = delete;
  /// Removes the new contents unless they were committed.
  ~StagedFile();

  /// The file's path, with every symbolic link resolved.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  void commit();

 private:
  explicit StagedFile(const std::string& path);
  [[nodiscard]] std::string unused_name() const;
  void give_name();
  void require(bool succeeded) const;

  std::string failure_;  ///< How each error message starts.
  std::filesystem::path target_;
  Descriptor file_;
  std::string name_;  ///< Empty while the new contents have no name.
};

}  // namespace shm_injector
