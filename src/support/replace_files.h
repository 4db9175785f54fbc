#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shm_injector {

struct Replacement {
  std::string path;
  std::string_view original;  ///< What the file held when it was read.
  std::string contents;
};

/// Writes every new file in full before the first is swapped in, and refuses a file that no longer
/// holds its `original`. Signals wait until it returns, so an interrupt cannot stop it halfway.
/// Its error names the file, the cause, and any files that were already replaced.
void replace_files(const std::vector<Replacement>& replacements);

}  // namespace shm_injector
