#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace shm_injector {

/// New contents for a file, written beside it until `commit` swaps them in at once. Symbolic links
/// are followed, and the mode and (where allowed) the owner are kept. Errors throw, naming the
/// file.
class StagedFile {
 public:
  StagedFile(const std::string& path, std::string_view contents);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  /// Removes the new contents unless they were committed.
  ~StagedFile();

  void commit();

 private:
  std::filesystem::path target_;
  std::string staged_;
};

}  // namespace shm_injector
