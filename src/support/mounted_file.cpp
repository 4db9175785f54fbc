#include "support/mounted_file.h"

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

namespace shm_injector {

std::string read_mounted_file(const std::filesystem::path& path) {
  constexpr std::size_t kMaxSecretBytes = std::size_t{1} << 20U;
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (char byte = 0; contents.size() <= kMaxSecretBytes && file.get(byte);) contents += byte;
  if (contents.size() > kMaxSecretBytes) {
    throw std::runtime_error("cannot read " + path.string() + ": it is larger than 1 MiB");
  }
  if (!file.eof()) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  }
  return contents;
}

}  // namespace shm_injector
